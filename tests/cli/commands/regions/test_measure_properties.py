"""--properties, --intensity with channels, and the class totals of `gridreach measure`."""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pytest
import skimage.measure
import tifffile
from grids import UTM, write_raster
from scipy import ndimage

DOCS = Path(__file__).resolve().parents[4] / "docs"


def parse_columns(text):
    header, *rows = csv.reader(io.StringIO(text))
    return dict(zip(header, np.array(rows, float).T, strict=True))


def make_mask(shape):
    return ndimage.uniform_filter(np.random.default_rng(0).random(shape), 5) > 0.52


def test_properties_match_scikit_image(run):
    mask, names = make_mask((50, 60)), ["label", "solidity", "inertia_tensor", "euler_number"]
    np.save("in.npy", mask)
    output = run("measure", "in.npy", "--properties", ",".join(names), "--spacing", "2,0.5").out
    found = parse_columns(output)
    expected = skimage.measure.regionprops_table(
        ndimage.label(mask)[0], None, names, spacing=(2, 0.5)
    )
    assert list(found) == list(expected)
    for name, column in expected.items():
        np.testing.assert_allclose(found[name], column, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("flags", [[], ["--by", "value"]])
def test_mergeable_properties_under_a_memory_limit(run, flags):
    mask = make_mask((700, 900))
    np.save("in.npy", mask * (np.arange(900, dtype=np.uint8) // 32 + 1))
    names = "label,value,centroid,axis_major_length,euler_number,perimeter_crofton,moments_hu"
    arguments = ["measure", "in.npy", "--background", 0, "--properties", names, *flags]
    expected = parse_columns(run(*arguments).out)
    found = parse_columns(run(*arguments, "--max-memory", "48M").out)
    for name, column in expected.items():
        np.testing.assert_allclose(found[name], column, 1e-9, 1e-12, err_msg=name)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--properties", "area,solidity", "--max-memory", "1G"], "solidity"),
        (["--properties", "aera"], "did you mean area"),
        (["--properties", "area,"], "--properties"),
        (["--properties", "intensity_max"], "needs an intensity"),
        (["--properties", "area", "--by-class"], "--by-class"),
        (["--intensity-channels", "0"], "needs --intensity"),
    ],
)
def test_rejects_a_property_by_name(run, flags, message):
    np.save("in.npy", make_mask((9, 9)))
    assert message in run("measure", "in.npy", *flags, code=2).err


def test_every_property_is_in_the_reference(run):
    message = run("measure", "-", "--properties", "?" * 40, code=2).err
    names = set(message.partition("one of ")[2].strip().split(", "))
    reference = (
        (DOCS / "properties.md").read_text().partition("| Property |")[2].partition("\n\n")[0]
    )
    first_cells = "".join(re.findall(r"^\|(.*?)\|", reference, re.MULTILINE))
    assert names == set(re.findall(r"`(\w+)`", first_cells))


def test_intensity_channels(run):
    mask = make_mask((30, 40))
    image = np.random.default_rng(1).integers(0, 999, (3, 30, 40), np.uint16)
    np.save("in.npy", mask)
    tifffile.imwrite("image.ome.tif", image, photometric="minisblack", metadata={"axes": "CYX"})
    labels, count = ndimage.label(mask)
    means = [ndimage.mean(channel, labels, range(1, count + 1)) for channel in image]
    arguments = ["measure", "in.npy", "--intensity", "image.ome.tif", "--properties", "mean"]
    for flags, expected in (
        ([], {"mean-0": means[0], "mean-1": means[1], "mean-2": means[2]}),
        (["--intensity-channels", "2,0"], {"mean-0": means[2], "mean-1": means[0]}),
        (["--intensity-channels", "1"], {"mean": means[1]}),
    ):
        found = parse_columns(run(*arguments, *flags).out)
        assert list(found) == list(expected)
        np.testing.assert_allclose(list(found.values()), list(expected.values()))
    assert "channels 0 to 2" in run(*arguments, "--intensity-channels", 3, code=2).err


def test_axes_of_length_one_keep_their_columns(run):
    np.save("in.npy", np.uint8([[[0, 1, 1], [0, 0, 1]]]))
    found = parse_columns(run("measure", "in.npy", "--background", 0).out)
    assert [found[f"bbox-{i}"][0] for i in range(6)] == [0, 0, 1, 1, 2, 3]
    assert [found[f"centroid-{i}"][0] for i in range(3)] == pytest.approx([0, 1 / 3, 5 / 3])


def test_class_totals_tell_background_from_missing_cells(run):
    write_raster("in.tif", np.uint8([[5, 5, 0, 7], [255, 5, 0, 7]]), nodata=255, **UTM)
    found = parse_columns(run("measure", "in.tif", "--by-class", "--background", 0).out)
    assert found["share"] == pytest.approx([3 / 7, 2 / 7])
    assert found["edge_length"].tolist() == [240, 180]
    assert found["inner_edge_length"].tolist() == [60, 60]
