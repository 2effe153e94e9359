"""The flags that shape a route."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import rasterio
from elevation_models import CELLS, NORTH_UP, UTM, make_hills, to_flags, write_model
from rasterio import Affine, warp

import gridreach


def test_default_route_in_zion_avoids_needless_climbing(run, data):
    stops = ["--stop=-112.9869,37.2002", "--stop=-112.9570,37.2510", "--crs=EPSG:4326", "--json"]
    default = run("band", data / "dem/zion.tif", *stops, "--plan").json["route"]
    shortest = run("band", data / "dem/zion.tif", *stops, "--climb-weight=0").json["route"]
    assert default["climb"] <= 220 < shortest["climb"]
    assert default["length"] <= 1.001 * shortest["length"]


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["--climb-weight=8"], {"climb_weight": 8}),
        (["--max-grade=70%"], {"max_grade": 0.7}),
        (["--one-way"], {"closed": False}),
        (["--keep-order"], {"keep_order": True}),
    ],
)
def test_flags_match_the_library_with_scale_and_unit_applied(run, flags, options):
    write_model("hills.tif", make_hills(), scales=0.5, units="ft")
    found = run("band", "hills.tif", *to_flags(CELLS), "--slack=1000", *flags, "--json").json[
        "route"
    ]
    meters = make_hills() * (0.5 * 0.3048)
    expected = gridreach.route(meters, CELLS, (-np.inf, np.inf), spacing=(20, 30), **options)
    assert found["order"] == expected.order.tolist()
    assert found["length"] == pytest.approx(expected.length)
    assert found["climb"] * 0.3048 == pytest.approx(expected.climb)
    assert found["steepest_grade"] <= options.get("max_grade", np.inf)


def test_grade_limit_without_a_route_names_the_stops(run, tmp_path):
    np.save("cliff.npy", [[0, 0, 5, 5], [0, 2, 4, 6]])
    arguments = ["band", "cliff.npy", "--cell=0,0,Camp", "--cell=0,1", "--cell=0,3,Top"]
    assert "from Camp to Top" in run(*arguments, "--max-grade=1", "--picture=a.png", code=1).out
    assert not (tmp_path / "a.png").exists()
    report = run(*arguments, "--max-grade=1", "--json", code=1).json
    assert [[stop["index"] for stop in group] for group in report["groups"]] == [[0, 1], [2]]
    assert (report["high"], report["route"]) == (5, None)


def test_slack_can_allow_a_route_that_the_band_does_not(run):
    np.save("ramp.npy", [[0, 4, 4], [-1, -9, 3], [0, 1, 2]])
    arguments = ["band", "ramp.npy", "--cell=0,0", "--cell=0,2", "--max-grade=1", "--json"]
    run(*arguments, code=1)
    report = run(*arguments, "--slack=1").json
    assert report["route"]["steepest_grade"] == 1
    assert report["slack"]["length_without"] is None


@pytest.mark.parametrize("obstacles", ["wall.tif", "wall.npy", "wall.geojson", "wall.gpkg"])
def test_band_and_route_go_around_obstacles(run, obstacles):
    cells = np.zeros((20, 30), np.int16)
    cells[15:, 10:13] = 7
    write_model("plain.tif", cells)
    wall = np.zeros(cells.shape, np.uint8)
    wall[:15, 11] = 1
    np.save("wall.npy", wall.astype(bool))
    write_model("wall.tif", np.where(wall, wall, np.uint8(255)), nodata=255)
    # Thinner than a cell, and off its center.
    corners = [
        NORTH_UP @ at for at in [(11.1, -1), (11.3, -1), (11.3, 14.5), (11.1, 14.5), (11.1, -1)]
    ]
    polygon = warp.transform_geom(UTM, "EPSG:4326", {"type": "Polygon", "coordinates": [corners]})
    Path("wall.geojson").write_text(json.dumps(polygon))
    subprocess.run(["ogr2ogr", "-t_srs", UTM, "wall.gpkg", "wall.geojson"], check=True)

    stops = [(2, 2), (2, 25)]
    flags = [f"--avoid={obstacles}", "--one-way", "--mask=mask.npy", "--json"]
    report = run("band", "plain.tif", *to_flags(stops), *flags).json
    assert (report["low"], report["high"]) == (0, 7)
    assert (np.load("mask.npy") == 1 - wall).all()
    diagonal = np.hypot(20, 30)
    assert report["route"]["length"] == pytest.approx(21 * diagonal + 5 * 20 + 2 * 30)


def test_band_does_not_cross_a_diagonal_fence(run, rejected):
    np.save("plain.npy", np.zeros((5, 5)))
    np.save("fence.npy", np.eye(5))
    np.save("small.npy", np.eye(4))
    arguments = ["band", "plain.npy", "--cell=0,4", "--cell=4,0"]
    assert "obstacles" in run(*arguments, "--avoid=fence.npy", code=1).out
    assert "shape" in rejected(*arguments, "--avoid=small.npy")


def test_box_restricts_the_model_and_keeps_its_indices(run):
    write_model("hills.tif", make_hills())
    stops = [(8, 44), (20, 25)]
    (west, north), (east, south) = NORTH_UP @ (24, 7), NORTH_UP @ (46, 22)
    flags = [f"--bbox={west},{south},{east},{north}", "--mask=mask.tif", "--json"]
    report = run("band", "hills.tif", *to_flags(stops), *flags).json
    part, points = make_hills()[7:22, 24:46], np.subtract(stops, (7, 24))
    band = gridreach.narrowest_band(part, points)
    assert (report["low"], report["high"]) == band[:2]
    assert [(stop["row"], stop["col"]) for stop in report["stops"]] == stops
    with rasterio.open("mask.tif") as mask:
        assert mask.transform == NORTH_UP @ Affine.translation(24, 7)
        assert (mask.read(1) == gridreach.reachable(part, points[0], band)).all()
