from pathlib import Path

import numpy as np
import pytest
from grids import UTM, open_raster, write_raster

COVER = np.uint8([[11, 21, 41, 42, 43, 11, 43, 82]])
NAMES = {11: "Open Water", 21: "Developed, Open Space", 41: "Forest", 42: "Forest", 82: "\x7fCrops"}


@pytest.fixture
def count_classes(run):
    write_raster("cover.tif", COVER, **UTM)
    names = "".join(f"<Category>{NAMES.get(value, '')}</Category>" for value in range(83))
    Path("cover.tif.aux.xml").write_text(
        f'<PAMDataset><PAMRasterBand band="1"><CategoryNames>{names}</CategoryNames>'
        "</PAMRasterBand></PAMDataset>"
    )

    def count_classes(*flags):
        result = run("count", "cover.tif", "--json", *flags)
        assert result.err == ""
        return {entry["value"]: entry["regions"] for entry in result.json["classes"]}

    return count_classes


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--background", "11,21"], {41: 1, 42: 1, 43: 2, 82: 1}),
        (["--background", "11", "--background", "41-43"], {21: 1, 82: 1}),
        (["--same", "41-43"], {11: 2, 21: 1, 41: 2, 82: 1}),
        (["--same", "forest,43", "--background", "Open Water"], {21: 1, 41: 2, 82: 1}),
        (["--background", "Developed, Open Space,Forest,82"], {11: 2, 43: 2}),
        (["--by", "value", "--background", "21-42"], {11: 1, 43: 1, 82: 1}),
        (["--range", "41,43"], {1: 2}),
        (["--range", ",21"], {1: 2}),
    ],
)
def test_values_ranges_and_names(count_classes, flags, expected):
    assert count_classes(*flags) == expected


def test_count_shows_class_names(run, count_classes):
    assert len(count_classes()) == 6
    classes = run("count", "cover.tif", "--json").json["classes"]
    assert {it["value"]: it["name"] for it in classes if "name" in it} == NAMES
    table = run("count", "cover.tif").out
    assert "Developed, Open Space" in table
    assert "\x7f" not in table
    assert "did you mean Forest" in run("count", "cover.tif", "--same", "Forst,43", code=2).err


def test_an_absent_value_gets_a_note(run):
    np.save("in.npy", np.int8([[-3, -2, 5]]))
    result = run("count", "in.npy", "--same", "-3--1,6", "--background", "300,5", "--json")
    assert result.json["regions"] == 1
    assert [
        line.split()[1] + line.split()[-1].strip("'\"") for line in result.err.splitlines()
    ] == [
        "--background:300",
        "--same:6",
    ]
    assert "wood" in run("count", "-", "--background", "wood", stdin="sea sand\nsea sea\n").err


@pytest.mark.parametrize(("scale", "limits"), [(0.1, "50.1,50.3"), (-0.1, "49.7,49.9")])
def test_range_applies_scale_and_offset(run, scale, limits):
    write_raster("in.tif", np.int16([[0, 1, 2, 3, 4]]), **UTM)
    with open_raster("in.tif", "r+") as raster:
        raster.scales, raster.offsets = [float(np.float32(scale))], [50]
    run("sieve", "in.tif", "-o", "out.tif", "--min-size", 1, "--range", limits)
    with open_raster("out.tif") as raster:
        assert raster.read(1).tolist() == [[0, 1, 1, 1, 0]]
        assert (raster.scales, raster.offsets, raster.crs) == ((1,), (0,), UTM["crs"])


def test_the_class_table_spills(run):
    values = np.random.default_rng(0).permutation(300_000).astype(np.int32)
    np.save("in.npy", np.stack([values, values[::-1]]).reshape(1000, 600))
    classes = run("count", "in.npy", "--max-memory", "32M", "--json").json["classes"]
    assert [(it["value"], it["cells"]) for it in classes] == [(i, 2) for i in range(300_000)]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--same 43-41", "must be increasing"),
        ("--same 41", "two values"),
        ("--background 1,2 --tolerance 1", "--background: takes one value"),
        ("--range 5", "--range: expected LOW,HIGH"),
        ("--range 5,4", "LOW must not exceed HIGH"),
        ("--range 1,2 --background 0", "--range: cannot be combined"),
    ],
)
def test_invalid_flags_are_rejected(rejected, flags, message):
    np.save("in.npy", COVER)
    assert message in rejected("count", "in.npy", *flags.split())
