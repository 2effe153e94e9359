from pathlib import Path

import numpy as np
import pytest
from grids import UTM, open_raster, write_raster
from rasterio.transform import Affine
from scipy import ndimage

ROW = np.uint8([[0] * 12, [1, 1, 0, 1, 0, 2, 2, 2, 0, 2, 2, 0], [0] * 12])


def read_cells(path):
    with open_raster(path) as raster:
        return raster.read(1)


@pytest.fixture
def sieve_row(run):
    """Return the middle row of the result for ROW, which has cells of 30 m."""
    write_raster("in.tif", ROW, **UTM)

    def sieve_row(*flags):
        run("sieve", "in.tif", "-o", "out.npy", "--overwrite", "--background", 0, *flags)
        return "".join(map(str, np.load("out.npy")[1]))

    return sieve_row


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--min-size 2", "110002220220"),
        ("--min-size 2 --fill 7", "110702220220"),
        ("--min-size 0.18ha", "110002220220"),
        ("--min-size 1801m2", "000002220000"),
        ("--min-size 2e-6mm2 --spacing 1um", "110002220220"),
        ("--largest 1", "000002220000"),
        ("--largest 1 --per-class", "110002220000"),
        ("--clear-border", "000102220220"),
        ("--clear-border --largest 1 --per-class", "000102220000"),
        ("--seed 1,3 --seed 1,10", "000100000220"),
        ("--where area=1800,1800", "110000000220"),
        ("--where area=,0.1ha", "000100000000"),
        ("--where size=2, --where centroid-1=5,", "000002220220"),
        ("--min-size 4 --by value", "000002220220"),
    ],
)
def test_criteria(sieve_row, flags, expected):
    assert sieve_row(*flags.split()) == expected


def test_seeds_and_intensity_come_from_grids(sieve_row):
    other = np.full(ROW.shape, 9, np.float32)
    other[1, :6] = [0, 0, 0, 0.5, 0, np.nan]
    write_raster("other.tif", other, nodata=9, **UTM)
    assert sieve_row("--seeds", "other.tif") == "000100000000"
    assert sieve_row("--intensity", "other.tif", "--where", "intensity_mean=,0.1") == "110000000000"


def test_an_area_follows_the_latitude(run):
    cells = np.zeros((80, 3), np.uint8)
    cells[[1, 78], 1] = 1
    write_raster("in.tif", cells, crs="EPSG:4326", transform=Affine(1, 0, 0, 0, -1, 80))
    flags = ["--background", 0, "--min-size", "10000km2", "--json"]
    assert run("sieve", "in.tif", "-o", "out.tif", *flags).json["unit"] == "m"
    assert np.argwhere(read_cells("out.tif")).tolist() == [[78, 1]]


def test_labels_have_a_background(run):
    write_raster("in.tif", ROW, **UTM)
    run("label", "in.tif", "--background", 0, "-o", "labels.tif")
    run("sieve", "labels.tif", "--largest", 1, "-o", "out.tif")
    assert read_cells("out.tif")[1].tolist() == [0] * 5 + [3] * 3 + [0] * 4
    assert run("count", "out.tif", "--json").json["regions"] == 1
    flags = ["--background", "none", "--nodata", "none", "--json"]
    assert run("count", "out.tif", *flags).json["regions"] == 2
    write_raster("ring.tif", np.pad(np.uint8([[0]]), 1, constant_values=7), **UTM)
    run("label", "ring.tif", "--background", 0, "-o", "ring_labels.tif")
    assert (
        run("fill-holes", "ring_labels.tif", "-o", "disk.tif", "--json").json["changed_cells"] == 1
    )


@pytest.mark.parametrize("limit", [[], ["--max-memory", "48M"]])
def test_fill_holes_matches_scipy(run, limit):
    field = ndimage.uniform_filter(np.random.default_rng(0).random((1500, 400), np.float32), 3)
    np.save("field.npy", field)
    np.save("mask.npy", np.uint8(field >= 0.45) * 5)
    expected = ndimage.binary_fill_holes(field >= 0.45)
    summary = run("fill-holes", "mask.npy", "-o", "a.npy", "--json", *limit).json
    assert np.array_equal(np.load("a.npy"), expected * 5)
    assert summary["changed_cells"] == expected.sum() - (field >= 0.45).sum()
    run("fill-holes", "field.npy", "-o", "b.npy", "--range", "0.45,", *limit)
    assert np.array_equal(np.load("b.npy"), expected)


def test_max_size_takes_an_area(run):
    cells = np.pad(np.uint8([[0, 1, 0, 0, 1, 0, 0, 0]]), 1, constant_values=1)
    write_raster("in.tif", cells, **UTM)
    run("fill-holes", "in.tif", "-o", "out.tif", "--max-size", "0.18ha")
    assert read_cells("out.tif")[1].tolist() == [1] * 6 + [0] * 3 + [1]


def test_a_memory_limit_does_not_change_the_result(run):
    rng = np.random.default_rng(0)
    np.save("in.npy", rng.integers(0, 4, (900, 500), np.uint8))
    np.save("seeds.npy", rng.random((900, 500)) < 0.001)
    for flags in [
        "--min-size 20 --connectivity 8 --same 0,1",
        "--seeds seeds.npy --fill neighbor --wrap x",
        "--largest 3 --per-class --clear-border --where perimeter=10,30 --fill 9",
    ]:
        for name, limit in [("free.npy", []), ("capped.npy", ["--max-memory", "48M"])]:
            run("sieve", "in.npy", "-o", name, "--overwrite", *flags.split(), *limit)
        assert Path("free.npy").read_bytes() == Path("capped.npy").read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--largest 1", "--largest: requires a background"),
        ("--min-size 2 --per-class", "--per-class: "),
        ("--min-size 1ha", "--spacing"),
        ("--min-size 1mm3 --spacing 1mm", "a volume, but the grid is 2D"),
        ("--min-size 1furlong", "no unit of area"),
        ("--where area", "--where: expected PROPERTY=LOW,HIGH"),
        ("--where area=5", "--where: expected LOW,HIGH"),
        ("--where aria=5,", "area"),
        ("--seed 3,0 --fill 0", "(3, 0)"),
        ("--seed x --fill 0", "--seed: "),
        ("--min-size 2 --fill 1-2", "--fill: needs one value"),
    ],
)
def test_invalid_flags_are_rejected(rejected, flags, message):
    np.save("in.npy", ROW)
    assert message in rejected("sieve", "in.npy", "-o", "out.npy", *flags.split())
