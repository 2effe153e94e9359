"""Answers from a window of a large model, against the library's for the whole model."""

import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from elevation_models import NORTH_UP, to_flags, write_model
from rasterio import Affine
from scipy import ndimage

import gridreach

SHAPE = (1500, 1500)
STOPS = [(700, 720), (730, 780)]


@pytest.fixture(scope="module")
def terrain():
    coarse = np.random.default_rng(3).normal(500, 60, (60, 60))
    return ndimage.zoom(coarse, 25, order=1).astype(np.int16)


def check_against_whole_model(run, path, cells, stops, **options):
    report = run(
        "band", path, *to_flags(stops), "--plan", "--mask=mask.npy", "--overwrite", "--json"
    ).json
    band = gridreach.narrowest_band(cells, stops, **options)
    assert (report["low"], report["high"]) == band[:2]
    assert (np.load("mask.npy") == gridreach.reachable(cells, stops[0], band, **options)).all()
    expected = gridreach.route(cells, stops, band, spacing=(20, 30), **options)
    assert report["route"]["length"] == pytest.approx(expected.length)
    assert report["route"]["climb"] == expected.climb
    level = run("bottleneck", path, *to_flags(stops), "--json").json["level"]
    assert level == gridreach.find_bottleneck(cells, stops, **options).level


@pytest.mark.parametrize(("seed", "count"), [(0, 2), (1, 2), (2, 4), (3, 90)])
def test_window_gives_the_answers_of_the_whole_model(run, terrain, seed, count):
    rng = np.random.default_rng(seed)
    corner = rng.integers(0, 1400, 2) * (seed != 1)
    stops = (corner + rng.integers(0, 100, (count, 2))).tolist()
    write_model("large.tif", terrain)
    check_against_whole_model(run, "large.tif", terrain, stops)


@pytest.mark.parametrize("wall", [9, -1])
def test_best_connection_far_outside_the_first_window(run, wall):
    cells = np.zeros(SHAPE, np.int16)
    cells[:, 750] = wall
    cells[300, 750] = 2
    write_model("wall.tif", cells, nodata=-1)
    check_against_whole_model(run, "wall.tif", cells, STOPS, nodata=-1)


def test_shortest_route_outside_a_window_that_has_a_longer_one(run):
    cells = np.ones(SHAPE, np.int16)
    cells[700, 720] = cells[730, 780] = 0
    cells[400:701, 720] = cells[400:731, 780] = cells[400, 720:781] = 0
    # A serpentine below the first stop.
    cells[700:790, 720:780:4] = cells[700:790, 722:780:4] = 0
    cells[789, 721:780:4] = cells[700, 723:780:4] = cells[700, 779] = 0
    write_model("maze.tif", cells)
    check_against_whole_model(run, "maze.tif", cells, STOPS)


def write_mosaic(tile, side):
    """A mosaic of `side` by `side` tiles, of which only the central one has a source."""
    write_model("tile.tif", tile, NORTH_UP @ Affine.translation(side // 2 * 1500, side // 2 * 1500))
    (west, north), (east, south) = NORTH_UP @ (0, 0), NORTH_UP @ (side * 1500, side * 1500)
    extent = map(str, (west, south, east, north))
    subprocess.run(["gdalbuildvrt", "-q", "-te", *extent, "mosaic.vrt", "tile.tif"], check=True)
    return to_flags(np.add(STOPS, side // 2 * 1500))


def test_mosaic_of_over_2_to_the_32_cells_under_a_small_limit(run, terrain):
    flags = ["--plan", "--planar", "--max-memory=200M", "--json"]
    found = run("band", "mosaic.vrt", *write_mosaic(terrain, 45), *flags, "--picture=a.png").json
    expected = run("band", "tile.tif", *to_flags(STOPS), *flags).json
    for key in "length", "climb":
        assert found["route"][key] == pytest.approx(expected["route"][key])


def test_separation_is_proven_without_the_whole_mosaic(run):
    cells = np.zeros(SHAPE, np.int16)
    cells[690:710, 710:730] = -1
    cells[695:705, 715:725] = 50
    arguments = ["band", "mosaic.vrt", *write_mosaic(cells, 45), "--planar", "--max-memory=200M"]
    assert "2 groups" in run(*arguments, "--nodata=-1", code=1).out
    assert "No route" in run(*arguments, "--slack=1", "--max-grade=0.1", code=1).out


@pytest.mark.parametrize("flags", [[], ["--connectivity=4"], ["--picture=a.png", "--route=a.gpkg"]])
def test_memory_limit_is_a_bound_on_noise(run, executable, flags):
    noise = np.random.default_rng(1).integers(0, 10**6, SHAPE, dtype=np.int32)
    noise[0, 0] = noise[-1, -1] = 500_000
    np.save("noise.npy", noise)
    arguments = ["band", "noise.npy", "--cell=0,0", "--cell=1499,1499", *flags, "--overwrite"]
    message = run(*arguments, "--max-memory=1M", code=2).err
    sufficient = int(re.search(r"needs (\d+)M", message)[1])
    for limit in sufficient, sufficient - 12, sufficient - 24:
        command = [
            "time",
            "-o",
            "peak",
            "-f",
            "%M",
            executable,
            *arguments,
            f"--max-memory={limit}M",
        ]
        code = subprocess.run(command, capture_output=True, check=False).returncode
        assert code == 0 or (code == 2 and limit < sufficient)
        assert int(Path("peak").read_text().split()[-1]) <= limit << 10


@pytest.mark.parametrize("mebibytes", [60, 150, 250, 400])
def test_address_space_limit_is_an_error_and_no_crash(run, terrain, mebibytes):
    def limit_address_space():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))

    np.save("large.npy", terrain)
    arguments = ["band", "large.npy", *to_flags(STOPS), "--picture=a.png"]
    assert run(*arguments, code=None, preexec_fn=limit_address_space).code in (0, 2)
