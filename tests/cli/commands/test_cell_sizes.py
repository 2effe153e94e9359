"""Areas and lengths against geodesic polygons from pyproj."""

import numpy as np
import pyproj
import pytest
import tifffile
from grids import UTM, write_raster
from rasterio.transform import Affine

SHAPE = (150, 200)
REGIONS = [np.s_[:40, :50], np.s_[100:, 170:], np.s_[70:73, 5:195]]


def make_transform(crs, longitude, latitude, cell_size, angle):
    to_map = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    origin = Affine.translation(*to_map.transform(longitude, latitude))
    return origin @ Affine.rotation(angle) @ Affine.scale(cell_size, -cell_size)


def measure_geodesic(crs, transform, window):
    rows, columns = (
        np.arange(*axis.indices(length)[:2]) for axis, length in zip(window, SHAPE, strict=True)
    )
    ring = [(x, rows[0]) for x in columns] + [(columns[-1] + 1, y) for y in rows]
    ring += [(x + 1, rows[-1] + 1) for x in columns[::-1]] + [
        (columns[0], y + 1) for y in rows[::-1]
    ]
    crs = pyproj.CRS(crs)
    to_degrees = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
    degrees = to_degrees.transform(*(transform @ np.transpose(ring)))
    area, perimeter = crs.get_geod().polygon_area_perimeter(*degrees)
    return abs(area), perimeter


@pytest.mark.parametrize(
    ("crs", "longitude", "latitude", "cell_size", "angle"),
    [
        ("EPSG:3031", -50, -55, 30_000, 0),
        ("EPSG:3857", 170, 75, 20_000, 0),
        ("EPSG:3857", 10, 70, 10_000, -50),
        ("EPSG:4326", 170, 60, 0.2, 20),
        ("EPSG:6933", 0, 70, 9000, 0),
        ("EPSG:8857", 60, 65, 20_000, 0),
        ("ESRI:54008", 100, 60, 10_000, 0),
        ("ESRI:54030", -100, 50, 20_000, 10),
        ("+proj=lcc +lat_1=33 +lat_2=45 +lon_0=-96 +ellps=GRS80 +units=us-ft", -120, 70, 5e4, 0),
        ("EPSG:3413", 0, 45, 0.01, 0),
    ],
)
def test_sizes_are_ground_sizes(run, crs, longitude, latitude, cell_size, angle):
    transform = make_transform(crs, longitude, latitude, cell_size, angle)
    cells = np.zeros(SHAPE, np.uint8)
    for value, window in enumerate(REGIONS, 1):
        cells[window] = value
    write_raster("in.tif", cells, nodata=0, crs=crs, transform=transform)
    result = run("measure", "in.tif", "--json").json
    assert (result["unit"], len(result["rows"])) == ("m", len(REGIONS))
    for row in result["rows"]:
        expected = measure_geodesic(crs, transform, REGIONS[row["value"] - 1])
        assert (row["area"], row["edge_length"]) == pytest.approx(expected, rel=0.005)


def test_equal_area_world_map_has_exact_areas_up_to_its_edge(run):
    transform = Affine(100_000, 0, -18_100_000, 0, -100_000, 9_100_000)
    write_raster(
        "in.tif", np.ones((182, 362), np.uint8), crs="+proj=moll +R=6371000", transform=transform
    )
    (row,) = run("measure", "in.tif", "--json").json["rows"]
    assert row["area"] == pytest.approx(182 * 362 * 1e10, rel=0.001)


@pytest.mark.parametrize(("latitude", "is_kept"), [(10, True), (12, False)])
def test_map_sizes_are_kept_only_within_two_percent(run, latitude, is_kept):
    crs = "+proj=cea +ellps=WGS84"  # Lengths are off by the cosine of the latitude.
    transform = make_transform(crs, 0, latitude, 1000, 0)
    write_raster("in.tif", np.ones((1, 50), np.uint8), crs=crs, transform=transform)
    assert (run("measure", "in.tif", "--json").json["rows"][0]["edge_length"] == 102_000) == is_kept
    assert run("measure", "in.tif", "--json", "--planar").json["rows"][0]["edge_length"] == 102_000


@pytest.mark.parametrize(
    ("profile", "flags", "area", "unit"),
    [
        (UTM, [], 5400, "m"),
        ({"transform": UTM["transform"]}, [], 5400, "map unit"),
        ({"crs": "EPSG:4326", "transform": Affine(2, 0, 0, 0, -2, 50)}, ["--planar"], 24, "degree"),
        (UTM, ["--spacing", "2,3"], 36, "unknown"),
        (UTM, ["--spacing", "5e-1um"], 1.5, "um"),
    ],
)
def test_unit_is_stated(run, profile, flags, area, unit):
    write_raster("in.tif", np.ones((2, 3), np.uint8), **profile)
    result = run("measure", "in.tif", "--json", *flags).json
    assert (result["rows"][0]["area"], result["unit"]) == (area, unit)
    assert run("label", "in.tif", "-o", "out.geojson", "--json", *flags).json["unit"] == unit


def test_voxel_size_comes_from_the_file(run):
    metadata = {"axes": "ZYX", "spacing": 3, "unit": "mm"}
    tifffile.imwrite(
        "in.tif", np.ones((2, 5, 6), np.uint8), imagej=True, resolution=(2, 2), metadata=metadata
    )
    result = run("measure", "in.tif", "--json").json
    assert (result["rows"][0]["area"], result["unit"]) == (45, "mm")


def test_intensity_needs_an_equivalent_crs(run, rejected):
    cells = np.ones((4, 4), np.uint8)
    write_raster("in.tif", cells, **UTM)
    write_raster("heights.tif", cells, **{**UTM, "crs": "EPSG:32618+5703"})
    write_raster("elsewhere.tif", cells, **{**UTM, "crs": "EPSG:32619"})
    run("measure", "in.tif", "--intensity", "heights.tif")
    assert "another CRS" in rejected("measure", "in.tif", "--intensity", "elsewhere.tif")
