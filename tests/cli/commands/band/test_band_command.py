"""The band, the route and their files, checked with GDAL's Python side and SciPy."""

import csv
import itertools
import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyproj
import pytest
import rasterio
from elevation_models import CELLS, NORTH_UP, UTM, make_hills, to_flags, write_model
from PIL import Image
from rasterio import Affine, warp
from scipy import ndimage, sparse

STEPS = [(0, 1), (1, 0), (1, 1), (1, -1)]


def to_lon_lat(path, cells):
    with rasterio.open(path) as raster:
        xs, ys = rasterio.transform.xy(raster.transform, *np.transpose(cells))
        return np.transpose(warp.transform(raster.crs, "EPSG:4326", xs, ys))


def find_cells(path, points):
    with rasterio.open(path) as raster:
        xs, ys = warp.transform("EPSG:4326", raster.crs, *np.transpose(points)[:2])
        return np.transpose(rasterio.transform.rowcol(raster.transform, xs, ys))


def write_stops(points):
    np.savetxt("stops.csv", points, delimiter=",", header="lon,lat", comments="")


def get_ends(result):
    return result.json["low"], result.json["high"]


def compute_shortest_tour(inside, cells, transform):
    index = np.arange(inside.size).reshape(inside.shape)
    graph = sparse.lil_array((inside.size, inside.size))
    for (row, column), (down, across) in itertools.product(np.argwhere(inside), STEPS):
        neighbor = row + down, column + across
        if (
            neighbor[0] < inside.shape[0]
            and 0 <= neighbor[1] < inside.shape[1]
            and inside[neighbor]
        ):
            step = np.subtract(transform @ (across, down), transform @ (0, 0))
            graph[index[row, column], index[neighbor]] = np.hypot(*step)
    stops = index[tuple(np.transpose(cells))]
    legs = sparse.csgraph.dijkstra(graph.tocsr(), directed=False, indices=stops)[:, stops]
    orders = itertools.permutations(range(1, len(cells)))
    return min(legs[(0, *order), (*order, 0)].sum() for order in orders)


def check_route(path, stops, band, report):
    """Reads round.geojson back onto the model."""
    with rasterio.open(path) as raster:
        elevations = raster.read(1, masked=True).astype(float).filled(np.nan)
    with Path("round.geojson").open() as file:
        *points, line = (feature["geometry"] for feature in json.load(file)["features"])
    cells = find_cells(path, line["coordinates"])
    assert (np.abs(np.diff(cells, axis=0)).max(axis=1) == 1).all()
    assert tuple(cells[0]) == tuple(cells[-1]) == tuple(stops[0])
    assert set(map(tuple, stops)) <= set(map(tuple, cells))
    visits = find_cells(path, [point["coordinates"] for point in points])
    assert (visits == np.array(stops)[report["order"]]).all()
    profile = elevations[tuple(cells.T)]
    assert np.array(line["coordinates"])[:, 2] == pytest.approx(profile)
    assert band[0] <= profile.min() == report["lowest"]["altitude"]
    assert band[1] >= profile.max() == report["highest"]["altitude"]
    assert report["climb"] == pytest.approx(np.diff(profile).clip(0).sum())


@pytest.fixture
def model(run):
    write_model("hills.tif", make_hills())
    return "hills.tif"


def read_known_bands(data):
    with (data / "bands.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            cells = [tuple(map(int, cell.split(","))) for cell in row["cells"].split()]
            yield data / row["file"], cells, np.float32([row["low"], row["high"]])


def test_known_bands_of_real_models(run, data):
    for path, cells, band in read_known_bands(data):
        assert (np.float32(get_ends(run("band", path, *to_flags(cells), "--json"))) == band).all()


def test_known_bands_from_longitude_and_latitude_with_their_routes(run, data):
    checked = set()
    for path, cells, band in read_known_bands(data):
        if path.suffix == ".asc" or path.stem == "whitebox":
            continue  # These have no CRS that is tied to the Earth.
        write_stops(to_lon_lat(path, cells))
        flags = ["--stops=stops.csv", "--route=round.geojson", "--overwrite", "--json"]
        result = run("band", path, *flags)
        assert (np.float32(get_ends(result)) == band).all()
        check_route(path, cells, band, result.json["route"])
        checked.add(path)
    assert len(checked) == 5


def test_judges_answers(run, data):
    towns = list(data.glob("judge/postar_*.in"))
    assert towns
    for town in towns:
        assert run("band", town, "--json").json["width"] == int(
            town.with_suffix(".out").read_text()
        )
    grid = data / "judge/boj1981_sample.in"
    result = run("band", grid, *to_flags([(0, 0), (4, 4)]), "--connectivity=4", "--json")
    assert result.json["width"] == int(grid.with_suffix(".out").read_text())


@pytest.mark.parametrize(
    "transform",
    [
        NORTH_UP,
        Affine(30, 0, 600_000, 0, 20, 5_200_000),
        NORTH_UP @ Affine.rotation(25),
        NORTH_UP @ Affine.shear(-35),
    ],
    ids=["north-up", "south-up", "rotated", "sheared"],
)
def test_route_is_the_shortest_on_the_ground(run, transform):
    write_model("hills.tif", make_hills(), transform)
    write_stops(to_lon_lat("hills.tif", CELLS))
    result = run(
        "band",
        "hills.tif",
        "--stops=stops.csv",
        "--route=round.geojson",
        "--climb-weight=0",
        "--json",
    )
    low, high = get_ends(result)
    check_route("hills.tif", CELLS, (low, high), result.json["route"])
    shortest = compute_shortest_tour(
        (make_hills() >= low) & (make_hills() <= high), CELLS, transform
    )
    assert result.json["route"]["length"] == pytest.approx(shortest, rel=1e-9)


@pytest.mark.parametrize(
    ("crs", "transform", "meters"),
    [
        # Along the 60th parallel of WGS 84, a degree is 55,800 m.
        ("EPSG:4326", Affine(0.01, 0, 10, 0, -0.01, 60.005), 558.0),
        ("EPSG:3857", Affine(1113.195, 0, 0, 0, -1113.195, 8_400_294.5), 558.0),
        ("EPSG:2263", Affine(100, 0, 1e6, 0, -100, 2e5), 30.48),
        (None, NORTH_UP, 30),
    ],
)
def test_lengths_are_meters_or_map_units(run, crs, transform, meters):
    write_model("flat.tif", np.ones((1, 11), np.uint8), transform, crs)
    route = run("band", "flat.tif", *to_flags([(0, 0), (0, 10)]), "--slack=0", "--json").json[
        "route"
    ]
    assert route["length"] == pytest.approx(20 * meters, rel=1e-4)
    assert route["unit"] == ("m" if crs else "map units")


def test_longitudes_from_0_to_360(run):
    write_model("east.tif", make_hills(), Affine(0.01, 0, 288, 0, -0.01, 45), "EPSG:4326")
    stops = ["--stop", "-71.955,44.965", "--stop", "288.505,44.695"]
    result = run("band", "east.tif", *stops, "--json", "--route=round.geojson")
    assert [(stop["row"], stop["col"]) for stop in result.json["stops"]] == CELLS[:2]
    with Path("round.geojson").open() as file:
        line = json.load(file)["features"][-1]["geometry"]["coordinates"]
    assert line[0][:2] == pytest.approx([-71.955, 44.965])


@pytest.mark.parametrize("dtype", [np.int16, np.uint16, np.float32])
@pytest.mark.parametrize("scale", [0.1, -0.1])
def test_scale_and_offset_apply_and_the_lowest_band_wins(run, dtype, scale):
    cells = np.array([[20, 9], [17, 23], [20, 20], [23, 20]], dtype)
    write_model("scaled.tif", cells, nodata=9, scales=scale, offsets=100)
    result = run("band", "scaled.tif", *to_flags([(0, 0), (3, 1)]), "--slack=0.3", "--json")
    middle = 100 + 20 * scale
    assert (*get_ends(result), result.json["width"]) == (round(middle - 0.3, 1), middle, 0.3)
    assert result.json["slack"]["width"] == 0.9


def test_mosaic_mask_band_and_npy_give_the_same_band(run, model):
    cells = make_hills()
    cells[5:, 30] = -9999
    np.save("hills.npy", np.asfortranarray(cells.astype(">f4")))
    expected = get_ends(run("band", "hills.npy", *to_flags(CELLS), "--nodata=-9999", "--json"))
    assert expected != get_ends(run("band", model, *to_flags(CELLS), "--json"))
    write_model("west.tif", cells[:, :30])
    write_model("east.tif", cells[:, 30:], NORTH_UP @ Affine.translation(30, 0))
    mosaic = ["gdalbuildvrt", "-q", "-vrtnodata", "-9999", "all.vrt", "west.tif", "east.tif"]
    subprocess.run(mosaic, check=True)
    with rasterio.open(model, "r+") as raster:
        raster.write_mask(cells != -9999)
    for path in "all.vrt", model:
        assert get_ends(run("band", path, *to_flags(CELLS), "--json")) == expected


def test_slack_shortens_the_route_and_widens_the_mask(run, model):
    flags = [
        "--slack=40.5",
        "--route=round.geojson",
        "--mask=mask.tif",
        "--climb-weight=0",
        "--json",
    ]
    report = run("band", model, *to_flags(CELLS), *flags).json
    low, high = report["low"] - 40, report["high"] + 40
    check_route(model, CELLS, (low, high), report["route"])
    inside = (make_hills() >= low) & (make_hills() <= high)
    assert report["route"]["length"] == pytest.approx(
        compute_shortest_tour(inside, CELLS, NORTH_UP)
    )
    without = run("band", model, *to_flags(CELLS), "--climb-weight=0", "--json").json["route"][
        "length"
    ]
    assert report["slack"]["saved"] == pytest.approx(without - report["route"]["length"])
    assert report["slack"]["saved"] > 0
    labels, _ = ndimage.label(inside, np.ones((3, 3)))
    with rasterio.open("mask.tif") as mask:
        assert (mask.crs, mask.transform) == (UTM, NORTH_UP)
        assert (mask.read(1) == (labels == labels[CELLS[0]])).all()


def test_route_is_left_out_unless_requested(run, model):
    assert "route" not in run("band", model, *to_flags(CELLS), "--mask=mask.npy", "--json").json


@pytest.mark.parametrize("extension", ["geojson", "gpx", "gpkg"])
@pytest.mark.parametrize("count", [1, 5])
def test_outputs_lie_on_the_model_and_keep_names_as_text(run, model, extension, count):
    name = '</name>&"Мельница"'
    stops = [f"{flag},{name}" for flag in to_flags(CELLS[:count])]
    run("band", model, *stops, f"--route=round.{extension}")
    listing = subprocess.check_output(["ogrinfo", "-al", f"round.{extension}"], text=True)
    assert listing.count(f"name (String) = {name}") == count
    assert "LINESTRING" in listing
    layer = {"geojson": ["-where", "visit > 0"], "gpx": ["waypoints"], "gpkg": ["stops"]}[extension]
    subprocess.run(["ogr2ogr", "stops.json", f"round.{extension}", *layer], check=True)
    again = run("band", model, "--stops=stops.json", "--json").json["stops"]
    assert {(stop["row"], stop["col"]) for stop in again} == set(CELLS[:count])


def test_gpx_has_heights_in_meters(run):
    write_model("feet.tif", np.full((2, 2), 1000, np.int16), units="ft")
    assert "1000 ft" in run("band", "feet.tif", *to_flags([(0, 0), (1, 1)]), "--route=a.gpx").out
    heights = ElementTree.parse("a.gpx").findall(".//{*}ele")
    assert [float(height.text) for height in heights] == pytest.approx([304.8] * 5)


def test_image_has_north_up_whichever_way_the_rows_run(run, model):
    write_model("flipped.tif", make_hills()[::-1], Affine(30, 0, 600_000, 0, 20, 5_199_200))
    run("band", model, *to_flags(CELLS), "--picture=a.png")
    run("band", "flipped.tif", *to_flags((39 - r, c) for r, c in CELLS), "--picture=b.png")
    a, b = (np.asarray(Image.open(name), float) for name in ("a.png", "b.png"))
    assert (np.abs(a - b).max(axis=2) > 30).mean() < 0.03
    assert (a == (150, 20, 40)).all(axis=2).sum() > 1000  # The route's color.


@pytest.mark.parametrize("town", ["2\nPK\n..\n7 7\n7 7\n", "2\nP.\n.K\n5 1\n3 5\n"])
def test_image_of_a_town_that_is_level(run, town):
    assert "width 0" in run("band", "-", "--picture=town.png", stdin=town).out
    assert (np.asarray(Image.open("town.png")) == (250, 220, 120)).all(axis=2).mean() > 0.02


def test_stops_that_nodata_separates_are_a_finding(run, tmp_path):
    np.save("islands.npy", [[1, 2, np.nan, 3]])
    flags = ["--cell=0,0,Quay", "--cell=0,3,Isle\x1b[2J", "--cell=0,1", "--picture=map.png"]
    lines = run("band", "islands.npy", *flags, code=1).out.splitlines()
    assert lines[1:] == ["group 1: Quay, stop 3", r"group 2: Isle\x1b[2J"]
    groups = run("band", "islands.npy", *flags, "--json", code=1).json["groups"]
    assert [[stop["index"] for stop in group] for group in groups] == [[0, 2], [1]]
    assert not (tmp_path / "map.png").exists()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--stop=5199900,600100,Mill"], ["stop 1", "Mill", "outside", "swapped"]),
        (["--stop=10.32,46.94"], ["outside", "600000", "--crs EPSG:4326"]),
        (["--stop=46.94,10.32", "--crs=EPSG:4326"], ["outside", "swapped"]),
        (["--cell=0,0", "--cell=50,3"], ["stop 2", "40 rows", "swapped"]),
        (["--cell=-1,0"], ["outside"]),
        (["--cell=1.5,0"], ["whole numbers"]),
        (["--stop=10,32,46,94"], ["decimal points"]),
        (["--stop=1,2", "--crs=nonsense"], ["nonsense"]),
        (["--stop=1,2", "--cell=1,2"], ["one way"]),
        (["--cell=1,2", "--crs=EPSG:4326"], ["--crs"]),
        (["--cell=1,2", "--slack=-1"], ["--slack"]),
        (["--cell=1,2", "--route=round.shp"], [".gpx"]),
        (["--cell=1,2", "--mask=hills.tif", "--overwrite"], ["input"]),
        (["--cell=1,2", "--max-memory=4K"], ["needs", "--max-memory"]),
        (["--cell=1,2,3"], ["2 axes"]),
        (["--cell=1,2", "--connectivity=26"], ["--connectivity"]),
        (["--cell=1,2", "--max-grade=-1%"], ["--max-grade"]),
        (["--cell=1,2", "--climb-weight=-1"], ["--climb-weight"]),
        (["--cell=1,2", "--bbox=1,2,3"], ["--bbox", "XMIN"]),
        (["--cell=1,2", "--bbox=1,2,3,4"], ["--bbox", "outside"]),
        (["--cell=1,2", "--bbox=600300,5199000,601000,5200000"], ["stop 1", "--bbox"]),
        (["--cell=1,2", "--avoid=hills.tif"], ["stop 1", "obstacle"]),
        ([], ["no stops"]),
    ],
)
def test_errors_name_their_cause(rejected, model, flags, expected):
    message = rejected("band", model, *flags)
    assert [word for word in expected if word not in message] == []


def test_stop_without_data_is_named(rejected):
    np.save("holes.npy", [[1, np.nan, np.inf], [3, 4, 5]])
    assert "swapped" in rejected("band", "holes.npy", "--cell=0,1")
    message = rejected("band", "holes.npy", "--cell=0,0", "--cell=0,2,Well")
    assert "stop 2" in message
    assert "Well" in message
    assert "without data" in message
    assert "swapped" not in message


def test_what_needs_a_crs_is_rejected_without_one(rejected):
    np.save("plain.npy", make_hills())
    write_model("local.tif", make_hills(), crs=None)
    assert "--cell" in rejected("band", "plain.npy", "--stop=1,2")
    assert "no CRS" in rejected("band", "local.tif", "--stop=10,47", "--crs=EPSG:4326")
    assert "no CRS" in rejected("band", "local.tif", "--cell=1,2", "--route=round.gpx")


@pytest.mark.parametrize(("side", "cause"), [(60_000, "memory"), (70_000, "2^32")])
def test_model_too_large_is_rejected_before_it_is_read(rejected, tmp_path, side, cause):
    (tmp_path / "vast.vrt").write_text(
        f'<VRTDataset rasterXSize="{side}" rasterYSize="{side}">'
        '<VRTRasterBand dataType="Float32" band="1"/></VRTDataset>'
    )
    corners = to_flags([(0, 0), (side - 1, side - 1)])
    assert cause in rejected("band", "vast.vrt", *corners, "--max-memory=2G")


def test_route_too_large_is_rejected(rejected):
    np.save("flat.npy", np.zeros((3000, 3000), np.uint8))
    assert "route needs" in rejected(
        "band", "flat.npy", "--cell=0,0", "--cell=2999,2999", "--plan", "--max-memory=90M"
    )


@pytest.mark.parametrize("void", [-32768, -32767, -9999, 32767, 65535, -3.4e38])
def test_undeclared_sentinel_at_an_end_is_ambiguous(run, rejected, void):
    write_model("void.tif", np.array([[1, void, 2]], np.float32))
    arguments = ["band", "void.tif", "--cell=0,0", "--cell=0,2"]
    suggestion = re.search(r"--nodata (\S+) to exclude", rejected(*arguments))[1]
    run(*arguments, "--nodata", suggestion, code=1)
    assert np.float32(void) in np.float32(get_ends(run(*arguments, "--nodata=none", "--json")))
    assert get_ends(run("band", "void.tif", "--cell=0,0", "--json")) == (1, 1)


def test_unnamed_elevations_under_a_crs_in_feet_are_ambiguous(run, rejected):
    write_model(
        "feet.tif",
        np.array([[1000, 1010]], np.int16),
        Affine(100, 0, 1e6, 0, -100, 2e5),
        "EPSG:2263",
    )
    arguments = ["band", "feet.tif", "--cell=0,0", "--cell=0,1"]
    for flag in "--route=a.gpx", "--max-grade=1", "--climb-weight=1":
        assert "--vertical-unit" in rejected(*arguments, flag)
    assert run(*arguments, "--plan", "--json").json["route"]["steepest_grade"] is None

    report = run(*arguments, "--route=a.gpx", "--vertical-unit=us-ft", "--json").json
    assert report["route"]["steepest_grade"] == pytest.approx(0.1)
    assert float(ElementTree.parse("a.gpx").find(".//{*}ele").text) == pytest.approx(304.8006)
    for flags, height in ([], 1000), (["--vertical-unit=m"], 3280.8333):
        run(*arguments, "--route=a.gpkg", "--overwrite", *flags)
        listing = subprocess.check_output(["ogrinfo", "a.gpkg", "stops"], text=True)
        assert float(re.search(r"POINT Z \(\S+ \S+ (\S+)\)", listing)[1]) == pytest.approx(height)


def test_route_on_a_polar_projection_has_its_ground_length(run):
    transform = Affine.translation(0, -5e6) @ Affine.rotation(30) @ Affine.scale(5000, -5000)
    write_model("polar.tif", np.zeros((200, 200), np.uint8), transform, "EPSG:3413")
    flags = [*to_flags([(3, 5), (190, 150)]), "--one-way", "--route=a.geojson", "--json"]
    length = run("band", "polar.tif", *flags).json["route"]["length"]
    line = json.loads(Path("a.geojson").read_text())["features"][-1]["geometry"]["coordinates"]
    expected = pyproj.Geod(ellps="WGS84").line_length(*np.transpose(line)[:2])
    assert length == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("decimals", "expected"), [(0, "94 to 97,"), (1, "93.9 to 97.2,"), (None, "93.86 to 97.19,")]
)
def test_elevations_are_printed_with_the_digits_of_the_model(run, decimals, expected):
    cells = np.float32([[93.85556, 94.96667, 96.07778, 97.18889]])
    np.save("ramp.npy", cells if decimals is None else cells.round(decimals))
    assert expected in run("band", "ramp.npy", "--cell=0,0", "--cell=0,3").out
