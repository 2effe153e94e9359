"""A DataArray's dimensions and missing values are respected, and results save without loss."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import rasterio
import rioxarray
import xarray as xr
from oracles import assert_labels, assert_tables, flood_fill, in_scan_order, patches

import gridreach

CLASSES = patches(1, (30, 40), 6)
STACK = patches(2, (3, 6, 7))
TRANSFORM = rasterio.Affine(30, 0, 5e5, 0, -30, 5e6)


def write_raster(path, cells, nodata):
    height, width = cells.shape
    profile = {"crs": "EPSG:32632", "transform": TRANSFORM, "nodata": nodata}
    with rasterio.open(path, "w", "GTiff", width, height, 1, dtype=cells.dtype, **profile) as file:
        file.write(cells, 1)
    return path


@pytest.mark.parametrize(
    ("name", "coordinate"),
    [
        *((name, None) for name in ("time", "T", "c", "band", "channels", "valid_time", "series")),
        ("acquired", pd.date_range("2020", periods=3)),
        ("acquired", xr.date_range("2020", periods=3, calendar="noleap", use_cftime=True)),
        ("stain", ["DAPI", "GFP", "RFP"]),
        ("k", ("k", [0, 1, 2], {"units": "days since 2000-01-01"})),
    ],
)
def test_cells_never_join_along_a_non_spatial_dimension(name, coordinate):
    grid = xr.DataArray(STACK, {} if coordinate is None else {name: coordinate}, (name, "y", "x"))
    for function in (gridreach.count, gridreach.measure, gridreach.dask.label):
        with pytest.raises(ValueError, match=f"^grid: dimension '{name}'"):
            function(grid)
    assert gridreach.count(grid, batch_axes=name) == sum(flood_fill(it)[1] for it in STACK)
    assert gridreach.count(grid, channel_axis=name) == gridreach.count(STACK, channel_axis=0)
    assert gridreach.count(grid[:1].transpose("y", name, "x")) == flood_fill(STACK[0])[1]


@pytest.mark.parametrize(
    "name", ["z", "depth", "dim_0", "plane", "model_level_number", "number_of_planes"]
)
def test_other_dimensions_are_spatial(name):
    assert gridreach.count(xr.DataArray(STACK, dims=(name, "y", "x"))) == flood_fill(STACK)[1]


def test_rows_and_columns_by_initial():
    assert gridreach.count(xr.DataArray(CLASSES, dims=("r", "c"))) == flood_fill(CLASSES)[1]


def test_variable_is_read_as_a_data_array():
    assert gridreach.count(xr.Variable("x", [1, 5, 1], {"_FillValue": 5})) == 2


def test_dimensions_by_name():
    grid = xr.DataArray(STACK, dims=("time", "y", "x"))
    assert_labels(gridreach.label(grid[0], wrap="x"), flood_fill(STACK[0], wrap=[1]))
    assert next(iter(gridreach.contacts(grid, batch_axes="time"))) == "time"
    with pytest.raises(ValueError, match=r"^wrap: .*'lon'"):
        gridreach.count(grid[0], wrap="lon")
    with pytest.raises(TypeError, match=r"^grid: .*'cover'"):
        gridreach.count(grid.to_dataset(name="cover"))


@pytest.mark.parametrize("attribute", ["_FillValue", "nodata", "missing_value", "nodatavals"])
@pytest.mark.parametrize("nodata", [None, 2])
def test_declared_missing_value_adds_to_the_nodata_argument(attribute, nodata):
    grid = xr.DataArray(CLASSES, attrs={attribute: 5.0})
    expected = flood_fill(CLASSES, mask=np.isin(CLASSES, [5, nodata]))
    assert_labels(gridreach.label(grid, nodata=nodata), expected)
    assert int(gridreach.dask.count(grid.chunk(16), nodata=nodata)) == expected[1]


def test_rounded_float_sentinel_is_missing():
    cells = np.float32([1, -3.402823e38, 1])
    assert gridreach.count(xr.DataArray(cells, attrs={"_FillValue": np.finfo("f4").min})) == 2


def test_missing_values_that_do_not_apply_are_ignored():
    grid = xr.DataArray(np.uint8([0, 255, 0]), attrs={"_FillValue": -1, "nodata": "none"})
    grid.encoding["_FillValue"] = 0
    assert gridreach.count(grid) == 3
    assert gridreach.count(xr.DataArray([True, False, True], attrs={"_FillValue": 1})) == 2


def test_intensity_is_matched_by_dimension_and_masked():
    grid = xr.DataArray(CLASSES, {"y": range(30), "x": range(40)})
    values = patches(3, CLASSES.shape, 9)
    intensity = grid.copy(data=values).assign_attrs(_FillValue=4).T.expand_dims("band")
    expected = gridreach.measure(CLASSES, intensity=np.ma.masked_equal(values, 4))
    assert_tables(gridreach.measure(grid, intensity=intensity), expected)
    with pytest.raises(ValueError, match=r"^intensity: coordinate 'y'"):
        gridreach.measure(grid, intensity=grid[::-1])


@pytest.mark.parametrize("open_options", [{}, {"masked": True}, {"chunks": 16}], ids=str)
def test_labels_save_without_loss(tmp_path, open_options):
    grid = rioxarray.open_rasterio(write_raster(tmp_path / "in.tif", CLASSES, 5), **open_options)
    labels = (gridreach.dask if "chunks" in open_options else gridreach).label(grid)[0]
    assert isinstance(labels.data, da.Array if "chunks" in open_options else np.ndarray)
    expected, count = flood_fill(CLASSES, mask=CLASSES == 5)
    assert count > 255
    labels.rio.to_raster(tmp_path / "labels.tif")
    with rasterio.open(tmp_path / "labels.tif") as file:
        assert (file.nodata, file.transform, file.crs.to_epsg()) == (0, TRANSFORM, 32632)
        np.testing.assert_array_equal(in_scan_order(file.read(1)), expected)
    labels.to_netcdf(tmp_path / "labels.nc")
    with xr.open_dataset(tmp_path / "labels.nc", mask_and_scale=False, decode_coords="all") as file:
        assert file.rio.crs.to_epsg() == 32632
        np.testing.assert_array_equal(in_scan_order(file["label"].values[0]), expected)


def test_zero_is_the_background_of_labels():
    labels = gridreach.label(xr.DataArray([7, 7, 7, 3, 0, 3]), background=0)[0]
    assert gridreach.sieve(labels, 2).values.tolist() == [1, 1, 1, 0, 0, 0]
    grid = xr.DataArray([1, 1, 2, 0], attrs={"_FillValue": 0})
    assert gridreach.sieve(grid, 2, background=0).values.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(("fill", "dtype"), [(None, "uint8"), (9, "uint8"), (300, "float32")])
def test_sieve_keeps_an_encoding_that_holds_its_result(tmp_path, fill, dtype):
    grid = rioxarray.open_rasterio(write_raster(tmp_path / "in.tif", CLASSES, 5), masked=True)
    gridreach.sieve(grid, 3, fill=fill).rio.to_raster(tmp_path / "out.tif")
    expected = gridreach.sieve(np.where(CLASSES == 5, np.nan, CLASSES), 3, fill=fill)
    with rioxarray.open_rasterio(tmp_path / "out.tif", masked=True) as result:
        assert result.encoding["rasterio_dtype"] == dtype
        np.testing.assert_array_equal(result[0], expected)


def test_labels_of_colors_have_no_channel_dimension():
    image = xr.DataArray(STACK, {"band": [1, 2, 3], "y": range(6), "x": range(7)})
    labels = gridreach.label(image, channel_axis="band")[0]
    assert labels.dims == tuple(labels.coords) == ("y", "x")
    assert gridreach.sieve(image, 2, channel_axis=0).dims == image.dims


def test_masks_save_without_loss(tmp_path):
    grid = rioxarray.open_rasterio(write_raster(tmp_path / "in.tif", CLASSES, 5), masked=True)
    start = np.argwhere(CLASSES == 1)[0]
    masks = gridreach.reachable(grid, start, (0, 3)), gridreach.sieve(grid, 3, value_range=(1, 2))
    for mask in masks:
        assert mask.any()
        mask.rio.to_raster(tmp_path / "mask.tif")
        with rasterio.open(tmp_path / "mask.tif") as file:
            assert (file.nodata, file.transform) == (None, TRANSFORM)
            np.testing.assert_array_equal(file.read(), mask)
