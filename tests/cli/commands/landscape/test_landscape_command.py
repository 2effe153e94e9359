import io
import json
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely
from grids import UTM, patches, write_raster
from rasterio.transform import Affine

import gridreach

COVER = patches((60, 80), seed=3)


@pytest.fixture
def read_table(run):
    write_raster("cover.tif", COVER, nodata=0, **UTM)
    return lambda *arguments: pd.read_csv(io.StringIO(run("landscape", *arguments).out))


def measure_array(cells, **options):
    return pd.DataFrame(gridreach.measure_landscape(cells, spacing=30, nodata=0, **options))


def assert_frames_close(actual, expected):
    pd.testing.assert_frame_equal(actual.reset_index(drop=True), expected, check_dtype=False)


def write_zones(path, windows, crs=UTM["crs"]):
    """`windows` lists (name, first row, first column, end row, end column)."""
    transform = UTM["transform"]
    boxes = [
        shapely.box(*transform * (c0, r1), *transform * (c1, r0)) for _, r0, c0, r1, c1 in windows
    ]
    zones = geopandas.GeoDataFrame(
        {"name": [it[0] for it in windows]}, geometry=boxes, crs=UTM["crs"]
    )
    (zones.to_crs(crs) if crs else zones.set_crs(None, allow_override=True)).to_file(path)


@pytest.mark.parametrize("level", ["patch", "class", "landscape"])
def test_table_equals_that_of_the_array(read_table, level):
    flags = ["--level", level, "--connectivity", 4, "--edge-depth", 2, "--background", 3]
    expected = measure_array(COVER, level=level, connectivity=4, edge_depth=2, background=3)
    assert_frames_close(read_table("cover.tif", *flags), expected)


def test_undefined_metric_is_an_empty_cell_or_null(run):
    arguments = ["landscape", "-", "--spacing", 100, "--metrics", "CA,enn_mn"]
    result = run(*arguments, stdin="ab\n")
    assert result.out == "value,ca,enn_mn\na,1,\nb,1,\n"
    assert "8 neighbors; m and ha" in result.err
    summary = run(*arguments, "--json", stdin="ab\n").json
    assert summary["rows"][0] == {"value": "a", "ca": 1, "enn_mn": None}
    assert (summary["connectivity"], summary["unit"]) == (8, "m")
    run(*arguments, "-o", "out.json", stdin="ab\n")
    assert json.loads(Path("out.json").read_text()) == summary


@pytest.mark.parametrize(("name", "crs"), [("zones.gpkg", "EPSG:4326"), ("zones.shp", UTM["crs"])])
def test_polygon_zones_may_overlap_and_have_several_parts(read_table, name, crs):
    windows = [("a", -9, -9, 30, 50), ("b", 20, 40, 60, 70), ("a", 50, 0, 55, 9)]
    write_zones(name, windows, crs)
    table = read_table("cover.tif", "--zones", name, "--zone-field", "name")
    for zone in "ab":
        cells = np.zeros_like(COVER)
        for _, r0, c0, r1, c1 in (window for window in windows if window[0] == zone):
            cells[max(r0, 0) : r1, max(c0, 0) : c1] = COVER[max(r0, 0) : r1, max(c0, 0) : c1]
        assert_frames_close(table[table.zone == zone].drop(columns="zone"), measure_array(cells))
    assert list(read_table("cover.tif", "--zones", name, "--level", "landscape").zone) == [1, 2, 3]


def test_raster_zones_and_several_maps(read_table):
    zones = np.add.outer(np.arange(60) // 25, np.arange(80) // 70).astype(np.int16)
    write_raster("zones.tif", zones, nodata=1, **UTM)
    write_raster("later.tif", COVER[::-1], nodata=0, **UTM)
    table = read_table("cover.tif", "later.tif", "--zones", "zones.tif")
    for name, cells in [("cover.tif", COVER), ("later.tif", COVER[::-1])]:
        expected = measure_array(cells, zones=np.ma.masked_equal(zones, 1))
        assert_frames_close(table[table.grid == name].drop(columns="grid"), expected)


@pytest.mark.parametrize("flags", [[], ["--zones", "zones.gpkg"]])
@pytest.mark.usefixtures("read_table")
def test_patch_polygons_have_the_area_and_position_of_their_rows(run, flags):
    write_zones("zones.gpkg", [("a", 5, 7, 30, 50), ("b", 30, 40, 60, 70)])
    assert "patches (8 neighbors" in run("landscape", "cover.tif", "-o", "out.gpkg", *flags).out
    polygons = geopandas.read_file("out.gpkg")
    np.testing.assert_allclose(polygons.geometry.area / 1e4, polygons["area"])
    np.testing.assert_allclose(polygons.geometry.length, polygons["perim"])
    points = polygons.representative_point()
    columns, rows = ~UTM["transform"] * (points.x.to_numpy(), points.y.to_numpy())
    np.testing.assert_array_equal(COVER[rows.astype(int), columns.astype(int)], polygons["value"])


def test_class_names_come_from_the_file_and_work_in_flags(run, read_table):
    names = "".join(f"<Category>{it}</Category>" for it in ["", "Oak", "Elm", "Open water"])
    Path("cover.tif.aux.xml").write_text(
        f'<PAMDataset><PAMRasterBand band="1"><CategoryNames>{names}</CategoryNames>'
        "</PAMRasterBand></PAMDataset>"
    )
    table = read_table("cover.tif", "--same", "oak,elm", "--background", "Open water")
    assert list(table["name"]) == ["Oak"]
    assert list(read_table("cover.tif")["name"]) == ["Oak", "Elm", "Open water"]
    assert ",Open water," in run("measure", "cover.tif", "--by-class").out
    run("label", "cover.tif", "-o", "regions.gpkg")
    assert "Open water" in set(geopandas.read_file("regions.gpkg")["name"])


def test_geographic_grid_has_ground_sizes(read_table):
    cells = np.ones((200, 200), np.uint8)
    cells[0, 0] = cells[199, 150] = 2
    write_raster("north.tif", cells, crs="EPSG:4326", transform=Affine(0.01, 0, 10, 0, -0.01, 62))
    geod = pyproj.Geod(ellps="WGS84")
    area, _ = geod.geometry_area_perimeter(shapely.box(10, 60, 12, 62).segmentize(0.01))
    table = read_table("north.tif")
    assert table["ca"].sum() == pytest.approx(area / 1e4, rel=1e-4)
    assert table["enn_mn"][1] == pytest.approx(
        geod.inv(10.005, 61.995, 11.505, 60.005)[2], rel=1e-3
    )


def test_memory_limit_changes_no_metric(run):
    np.save("large.npy", patches((1500, 900), seed=1))
    arguments = ["landscape", "large.npy", "--spacing", 30, "--background", 0]
    limited = run(*arguments, "--max-memory", "48M")
    assert "(enn) are omitted" in limited.err
    actual, expected = (pd.read_csv(io.StringIO(it.out)) for it in (limited, run(*arguments)))
    assert_frames_close(actual, expected.drop(columns=["enn_mn", "enn_sd", "enn_cv"]))
    error = run(*arguments, "--max-memory", "48M", "--metrics", "enn_mn", code=2).err
    assert "exceed the memory limit" in error


@pytest.mark.filterwarnings("ignore:.*crs.* was not provided")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cover.tif --metrics plnad", "--metrics: 'plnad' is not a class metric; the nearest"),
        ("cover.tif --edge-depth 0", "--edge-depth: must be at least 1"),
        ("cover.tif --zones far.gpkg --zone-field name", "zone 'far' lies outside cover.tif"),
        ("cover.tif --zones far.gpkg --zone-field nmae", "has no field 'nmae'; use name"),
        ("cover.tif --zones local.shp", "has no CRS, but cover.tif has one"),
        ("cover.tif --zone-field name", "need --zones"),
        ("cover.tif --level class -o out.gpkg", "polygons need --level patch"),
        ("cover.npy", "use --spacing"),
        ("cover.npy --spacing 30 --zones far.gpkg", "has no map coordinates"),
    ],
)
@pytest.mark.usefixtures("read_table")
def test_invalid_input_names_its_cause(rejected, arguments, message):
    np.save("cover.npy", COVER)
    write_zones("far.gpkg", [("near", 0, 0, 9, 9), ("far", 100, 0, 110, 9)])
    write_zones("local.shp", [("a", 0, 0, 9, 9)], crs=None)
    assert message in rejected("landscape", *arguments.split())
