"""spacing="auto" gives the sizes that pyproj computes for the same cells."""

import pickle

import numpy as np
import pyproj
import pytest
import rioxarray  # noqa: F401
import xarray as xr
from affine import Affine
from oracles import assert_tables, patches

import gridreach

CLASSES = patches(1, (12, 20))
UNIQUE_CELLS = np.arange(CLASSES.size).reshape(CLASSES.shape)


def make_raster(crs, transform, cells=UNIQUE_CELLS):
    x, y = transform @ tuple(np.indices(cells.shape)[::-1] + 0.5)
    if transform.is_rectilinear:
        coordinates = {"x": x[0], "y": y[:, 0]}
    else:
        coordinates = {"xc": (("y", "x"), x), "yc": (("y", "x"), y)}
    return xr.DataArray(cells, coordinates, ("y", "x")).rio.write_crs(crs)


def measure_on_ellipsoid(crs, transform):
    """The area and perimeter of each cell, from its corners."""
    crs = pyproj.CRS(crs)
    inverse = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
    corners = np.array([[0, 1, 1, 0], [0, 0, 1, 1]])
    outlines = (
        inverse.transform(*(transform @ tuple(corners + np.array([[column], [row]]))))
        for row, column in np.ndindex(CLASSES.shape)
    )
    return np.abs([crs.get_geod().polygon_area_perimeter(*outline) for outline in outlines]).T


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:4326", Affine(0.5, 0, 10, 0, -0.25, 70)),
        ("EPSG:4326", Affine(0.5, 0.1, 10, 0.2, -0.25, 60)),
        ("EPSG:3857", Affine(5e4, 0, 1e6, 0, -4e4, 9e6)),
        ("EPSG:3413", Affine(9e4, 0, 0, 0, -9e4, -2e6)),
        ("ESRI:54008", Affine(2e4, 0, 8e6, 0, -2e4, 6e6)),
    ],
    ids=["geographic", "rotated", "mercator", "polar", "sinusoidal"],
)
@pytest.mark.parametrize("dimensions", [("y", "x"), ("x", "y")])
def test_ground_sizes(crs, transform, dimensions):
    table = gridreach.measure(make_raster(crs, transform).transpose(*dimensions), spacing="auto")
    order = np.argsort(table["value"])
    areas, perimeters = measure_on_ellipsoid(crs, transform)
    np.testing.assert_allclose(table["area"][order], areas, rtol=0.005)
    np.testing.assert_allclose(table["edge_length"][order], perimeters, rtol=0.005)


@pytest.mark.parametrize(
    ("crs", "origin", "meters"),
    [("EPSG:32632", (5e5, 5e6), 1), ("EPSG:2263", (1e6, 2e5), 1200 / 3937)],
)
def test_map_sizes_are_kept_where_they_are_near_ground_sizes(crs, origin, meters):
    raster = make_raster(crs, Affine(10, 0, origin[0], 0, -20, origin[1]), CLASSES)
    expected = gridreach.measure(CLASSES, spacing=(20 * meters, 10 * meters))
    assert_tables(gridreach.measure(raster, spacing="auto"), expected)
    assert_tables(gridreach.measure(pickle.loads(pickle.dumps(raster)), spacing="auto"), expected)


def test_coordinates_in_kilometers_under_a_crs_in_meters():
    raster = make_raster("EPSG:32632", Affine(0.01, 0, 500, 0, -0.02, 5000), CLASSES)
    raster.x.attrs["units"] = raster.y.attrs["units"] = "km"
    expected = gridreach.measure(CLASSES, spacing=(20, 10))
    assert_tables(gridreach.measure(raster, spacing="auto"), expected)


@pytest.mark.parametrize("longitudes", [np.arange(360.0), (np.arange(360.0) + 270) % 360 - 180])
def test_longitude_and_latitude_without_a_crs_are_on_wgs84(longitudes):
    coordinates = {"latitude": np.linspace(90, -90, 181, dtype="f4"), "longitude": longitudes}
    globe = xr.DataArray(np.ones((181, 360)), coordinates)
    assert gridreach.measure(globe, spacing="auto")["area"] == pytest.approx([5.100656e14])


def test_voxel_sizes_in_different_units_and_uneven_slices():
    coordinates = {"z": [0, 2, 4, 8], "y": np.arange(5) * 500, "x": np.arange(6) * -250}
    volume = xr.DataArray(np.ones((4, 5, 6)), coordinates)
    assert gridreach.measure(volume, spacing="auto")["area"] == [11 * 2500 * 1500]
    volume.z.attrs["units"], volume.y.attrs["units"], volume.x.attrs["units"] = "µm", "nm", "nm"
    area = gridreach.measure(volume, spacing="auto")["area"]
    np.testing.assert_allclose(area, [11 * 2.5 * 1.5 * 1e-18])


@pytest.mark.parametrize(
    "grid",
    [
        CLASSES,
        xr.DataArray(CLASSES),
        xr.DataArray(CLASSES, {"y": np.arange(12), "x": np.arange(20) ** 2}),
        xr.DataArray(CLASSES, {"lat": np.arange(12) ** 1.5, "lon": np.arange(20)}),
        xr.DataArray(CLASSES, {"depth": np.arange(12), "lon": np.arange(20)}),
        xr.DataArray(CLASSES, {"y": range(12), "x": range(20)}, attrs={"grid_mapping": "lambert"}),
        xr.DataArray(np.ones((2, 2, 2)), {"depth": [0, 5], "lat": [0, 1], "lon": [0, 1]}),
    ],
)
def test_coordinates_that_imply_no_sizes_are_rejected(grid):
    with pytest.raises(ValueError, match=r"^spacing: "):
        gridreach.measure(grid, spacing="auto")


def test_signed_resolution_is_put_in_axis_order():
    raster = make_raster("EPSG:32632", Affine(10, 0, 5e5, 0, -20, 5e6), CLASSES)
    expected = gridreach.measure(CLASSES, spacing=(20, 10))
    assert_tables(gridreach.measure(raster, spacing=raster.rio.resolution()), expected)
    assert_tables(gridreach.measure(CLASSES, spacing=(-20, 10)), expected)
    assert gridreach.measure(CLASSES, spacing=(30, -30))["area"].sum() == CLASSES.size * 900
    with pytest.raises(ValueError, match=r"^spacing: .*\(x, y\)"):
        gridreach.measure(CLASSES, spacing=(10, -20))
