"""Outlines in GeoJSON and GeoPackage files, checked with Shapely and pyproj."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pyproj
import pytest
import shapely
from grids import UTM, expected_labels, write_raster
from rasterio.features import rasterize
from rasterio.transform import Affine, from_origin

SHAPE = (24, 48)
ROTATED_POLE = "+proj=ob_tran +o_proj=longlat +o_lon_p=0 +o_lat_p=40 +lon_0=10 +R=6371000"


def center_on_origin(cell_size, x=0, y=0):
    return from_origin(x - 24 * cell_size, y + 12 * cell_size, cell_size, cell_size)


GEOREFERENCES = {
    "north pole at a corner": ("EPSG:3413", center_on_origin(25_000)),
    "south pole in a cell": ("EPSG:3031", center_on_origin(25_000, 7000, 3000)),
    "pole on an edge": ("EPSG:6931", center_on_origin(25_000, 7000)),
    "global": ("EPSG:4326", center_on_origin(7.5)),
    "0 to 360": ("EPSG:4326", from_origin(0, 90, 7.5, 7.5)),
    "rows centered on the poles": ("EPSG:4326", from_origin(-3.75, 90 + 90 / 23, 7.5, 180 / 23)),
    "south up": ("EPSG:4326", Affine(1, 0, 160.3, 0, 1, -20)),
    "across the antimeridian": ("EPSG:32660", center_on_origin(1000, 700_000, 5_000_000)),
    "Pacific Mercator": ("EPSG:3857", center_on_origin(500_000, 19_000_000)),
    "rotated": ("EPSG:3035", center_on_origin(50_000, 4e6, 3e6) @ Affine.rotation(30)),
    "millimeters": ("EPSG:32632", center_on_origin(0.002, 500_000, 5_200_000)),
    "Equal Earth": ("EPSG:8857", center_on_origin(740_000)),
    "Mollweide": ("ESRI:54009", center_on_origin(760_000)),
    "sinusoidal": ("ESRI:54008", center_on_origin(840_000)),
    "interrupted": ("ESRI:54052", center_on_origin(840_000)),
    "orthographic": ("+proj=ortho +lat_0=60 +lon_0=170 +R=6371000", center_on_origin(560_000)),
    "azimuthal": ("+proj=aeqd +lat_0=10 +lon_0=20 +R=6371000", center_on_origin(1_700_000)),
    "rotated pole": (ROTATED_POLE, center_on_origin(7.5)),
}


def make_grid(pattern):
    rows, columns = np.indices(SHAPE)
    if pattern == "rings":
        return (np.hypot(rows - 11.5, columns - 23.5) // 4 % 3).astype(np.uint8)
    if pattern == "uniform":
        return np.ones(SHAPE, np.uint8)
    return np.random.default_rng(0).choice(np.uint8([0, 1, 1, 1, 2, 2]), SHAPE)


def read_outlines(path):
    features = json.loads(Path(path).read_text())["features"]
    return [
        shapely.from_geojson(json.dumps(f["geometry"])) if f["geometry"] else None for f in features
    ]


def locate_points(crs, transform, offset):
    """Longitudes and latitudes of one point in each cell, and which are on the map."""
    rows, columns = np.indices(SHAPE) + np.reshape(offset, (2, 1, 1))
    x, y = transform @ (columns, rows)
    transformer = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    longitudes, latitudes = transformer.transform(x, y)
    is_on_map = np.abs(latitudes) < 90
    if crs not in ("EPSG:4326", "EPSG:3857", ROTATED_POLE):
        x_again, y_again = transformer.transform(longitudes, latitudes, direction="INVERSE")
        is_on_map &= np.hypot(x_again - x, y_again - y) < 10
    return (longitudes[is_on_map] + 180) % 360 - 180, latitudes[is_on_map], is_on_map


@pytest.mark.parametrize("pattern", ["noise", "rings", "uniform"])
@pytest.mark.parametrize("name", GEOREFERENCES)
def test_geojson_outlines_are_valid_and_cover_exactly_their_cells(run, name, pattern):
    crs, transform = GEOREFERENCES[name]
    cells = make_grid(pattern)
    write_raster("in.tif", cells, nodata=0, crs=crs, transform=transform)
    run("label", "in.tif", "-o", "out.geojson", "--connectivity", 8)
    outlines = read_outlines("out.geojson")
    for outline in filter(None, outlines):
        assert outline.is_valid, shapely.is_valid_reason(outline)
        assert shapely.box(-180, -90, 180, 90).covers(outline)
        assert all(part.exterior.is_ccw for part in outline.geoms)
        assert not any(hole.is_ccw for part in outline.geoms for hole in part.interiors)
    labels = expected_labels(cells, 2, cells == 0)
    assert len(outlines) == labels.max()
    for offset in [(0.5, 0.5), (0.02, 0.47), (0.97, 0.98), (0.55, 0.02)]:
        longitudes, latitudes, is_on_map = locate_points(crs, transform, offset)
        for label, outline in enumerate(outlines, 1):
            is_covered = shapely.intersects_xy(outline, longitudes, latitudes)
            assert np.array_equal(is_covered, labels[is_on_map] == label), (offset, label)


def test_neighbors_share_their_borders_after_reprojection(run):
    crs, transform = GEOREFERENCES["rotated"]
    write_raster("in.tif", make_grid("rings"), crs=crs, transform=transform)
    run("label", "in.tif", "-o", "out.geojson")
    outlines = read_outlines("out.geojson")
    union = shapely.union_all(outlines)
    assert (union.geom_type, len(union.interiors)) == ("Polygon", 0)
    assert union.area == pytest.approx(shapely.area(outlines).sum(), rel=1e-12)


def test_geopackage_keeps_a_crs_without_wkt1(run):
    crs, transform = GEOREFERENCES["Equal Earth"]
    write_raster("in.tif", make_grid("rings"), crs=crs, transform=transform)
    run("label", "in.tif", "-o", "out.gpkg")
    description = subprocess.check_output(["ogrinfo", "-so", "-al", "out.gpkg"], text=True)
    assert "Equal Earth" in description
    assert f"Feature Count: {expected_labels(make_grid('rings')).max()}\n" in description


@pytest.mark.parametrize("word", ["[1,2]", "{}", "true", "a\\b"])
def test_text_that_looks_like_json_stays_a_string(run, word):
    run("label", "-", "-o", "out.geojson", "--separator", ";", stdin=f"{word};other\nother;other\n")
    assert json.loads(Path("out.geojson").read_text())["features"][0]["properties"]["value"] == word


def test_outlines_that_spill_equal_those_in_memory(run):
    cells = np.random.default_rng(0).integers(0, 3, (500, 500), np.uint8)
    cells[:, :2] = 3
    write_raster("in.tif", cells, nodata=0, transform=UTM["transform"])
    run("label", "in.tif", "-o", "spilled.geojson", "--connectivity", 8, "--max-memory", "110M")
    run("label", "in.tif", "-o", "whole.geojson", "--connectivity", 8)
    assert Path("spilled.geojson").read_bytes() == Path("whole.geojson").read_bytes()
    features = json.loads(Path("spilled.geojson").read_text())["features"]
    shapes = [(feature["geometry"], feature["properties"]["label"]) for feature in features]
    drawn = rasterize(shapes, cells.shape, transform=UTM["transform"])
    assert np.array_equal(drawn, expected_labels(cells, 2, cells == 0))


def test_route_is_cut_at_the_antimeridian(run):
    write_raster(
        "in.tif", np.ones((3, 4), "f4"), crs="EPSG:4326", transform=from_origin(178, 3, 1, 1)
    )
    run("band", "in.tif", "--cell", "1,0", "--cell", "1,3", "--route", "out.geojson")
    route = read_outlines("out.geojson")[-1]
    assert (len(route.geoms), route.length) == (3, pytest.approx(6))
