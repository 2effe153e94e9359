import os
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
import xarray as xr
import zarr
from grids import UTM, expected_labels, open_raster, patches, write_raster
from rasterio.shutil import copy as copy_raster
from reading import list_classes, make_noise, read_cells, read_labels, sum_areas

CELLS = patches((20, 30), dtype="i2")
VOLUME = make_noise((6, 20, 30), "i2")
COORDINATES = {
    "lat": ("lat", 50.25 + np.arange(20) / 2, {"units": "degrees_north"}),
    "lon": ("lon", 10.25 + np.arange(30) / 2, {"units": "degrees_east"}),
}


def read_copy(run, *arguments):
    run("sieve", *arguments, "--min-size", 1, "-o", "copy.tif", "--overwrite")
    with open_raster("copy.tif") as raster:
        return raster.read(1), raster.transform[:6], raster.crs.to_epsg()


@pytest.mark.parametrize("order", [("time", "lat", "lon"), ("lon", "lat", "time")])
@pytest.mark.parametrize("file_format", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_netcdf_is_north_up_in_wgs84_in_any_order(run, rejected, order, file_format):
    variable = xr.DataArray(VOLUME, COORDINATES, ("time", "lat", "lon"), "cover")
    variable.transpose(*order).to_netcdf("in.nc", format=file_format, unlimited_dims=order[:1])
    assert "--select time=0" in rejected("count", "in.nc")
    for name in ("in.nc", 'NETCDF:"in.nc":cover'):
        cells, transform, code = read_copy(run, name, "--select", "t=4")
        assert np.array_equal(cells, VOLUME[4, ::-1])
        assert (transform, code) == ((0.5, 0, 10, 0, -0.5, 60), 4326)
    os.truncate("in.nc", Path("in.nc").stat().st_size - 4)
    assert "in.nc" in rejected("count", "in.nc", "--select", "t=0")


@pytest.mark.parametrize("shape", [(20, 30), (1, 30)])
def test_netcdf_from_gdal_keeps_its_position(run, shape):
    cells = patches(shape)
    copy_raster(write_raster("in.tif", cells, **UTM), "in.nc", driver="netCDF")
    actual, transform, code = read_copy(run, "in.nc")
    assert np.array_equal(actual, cells)
    assert (transform, code) == (UTM["transform"][:6], 32618)


def test_a_netcdf_volume_has_voxel_sizes(run):
    sizes = {"z": 2, "y": 0.5, "x": 0.25}
    coordinates = {
        name: (name, np.arange(length) * sizes[name], {"units": "mm"})
        for name, length in zip(sizes, VOLUME.shape, strict=True)
    }
    xr.DataArray(VOLUME, coordinates, tuple(sizes)).to_netcdf("in.nc")
    assert np.array_equal(read_cells(run, "in.nc"), VOLUME)
    assert sum_areas(run, "in.nc") == pytest.approx(VOLUME.size / 4)


@pytest.mark.parametrize(
    ("dtype", "values", "attributes", "expected"),
    [
        ("i1", [1, -56, -2], {"_Unsigned": "true", "valid_range": np.int32([1, 220])}, [1, 200]),
        ("i1", [1, -56, -2], {"_Unsigned": "true", "valid_range": np.int8([1, -3])}, [1, 200]),
        ("i2", [1, -2, -1], {"_Unsigned": "true", "_FillValue": -1}, [1, 65534]),
        ("i2", [1, 2, 3], {"missing_value": np.int16([1, 3])}, [2]),
        ("i4", [1, 2, 3], {"valid_min": 2, "_FillValue": 3}, [2]),
        ("f4", [0.1, 0.2, 9.969209968386869e36], {"valid_max": np.float32(0.1)}, [0.1]),
        ("f4", [1, 2, 9.969209968386869e36], {}, [1, 2]),
    ],
)
def test_missing_cells_of_netcdf(run, dtype, values, attributes, expected):
    with netCDF4.Dataset("in.nc", "w", format="NETCDF3_CLASSIC") as dataset:
        dataset.createDimension("y", 1)
        dataset.createDimension("x", 3)
        fill_value = attributes.get("_FillValue")
        variable = dataset.createVariable("v", dtype, ("y", "x"), fill_value=fill_value)
        variable.set_auto_maskandscale(False)
        variable[:] = np.array([values], dtype)
        variable.setncatts({key: value for key, value in attributes.items() if key != "_FillValue"})
    assert list_classes(run, "in.nc") == expected


def test_flag_meanings_name_classes(run):
    attributes = {"flag_values": np.arange(4, dtype="i2"), "flag_meanings": "sea ice rock forest"}
    xr.DataArray(CELLS, dims=("y", "x"), attrs=attributes).to_netcdf("in.nc")
    labels = read_labels(run, "in.nc", "--background", "rock")
    assert np.array_equal(labels, expected_labels(CELLS, hidden=CELLS == 2))


def test_hdf5(run, rejected):
    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset("scan/raw", data=VOLUME, chunks=(2, 8, 8), compression="gzip")
        dataset.attrs["element_size_um"] = [2, 0.5, 0.5]
        file["mask"] = VOLUME > 99
    assert "scan/raw" in rejected("count", "in.h5")
    for layer in ("raw", "/scan/raw"):
        assert np.array_equal(read_cells(run, "in.h5", "--layer", layer), VOLUME)
    assert np.array_equal(read_cells(run, "in.h5", "--layer", "mask"), VOLUME > 99)
    assert sum_areas(run, "in.h5", "--layer", "raw") == pytest.approx(VOLUME.size / 2)
    os.truncate("in.h5", Path("in.h5").stat().st_size - 100)
    assert "in.h5" in rejected("count", "in.h5", "--layer", "raw")


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_the_default_fill_value_of_zarr_is_a_class(run, rejected, zarr_format):
    cells = patches((6, 20, 30))
    cells[:2] = 0
    zarr.create_array("in.zarr", data=cells, chunks=(2, 16, 16), zarr_format=zarr_format)
    assert np.array_equal(read_labels(run, "in.zarr"), expected_labels(cells))
    os.truncate(Path("in.zarr", "1.0.0" if zarr_format == 2 else "c/1/0/0"), 20)
    assert "damaged" in rejected("count", "in.zarr")


def test_sharded_zarr(run, rejected):
    cells = VOLUME.astype("f4")
    cells[:2, :8] = 0
    zarr.create_array("in.zarr", data=cells, chunks=(2, 8, 8), shards=(4, 16, 24))
    assert np.array_equal(read_cells(run, "in.zarr"), cells)
    os.truncate(shard := Path("in.zarr/c/1/0/1"), shard.stat().st_size - 16)
    assert "checksum" in rejected("count", "in.zarr")


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_zarr_from_xarray(run, zarr_format):
    dataset = xr.Dataset({"cover": (("lat", "lon"), CELLS)}, COORDINATES)
    encoding = {"cover": {"_FillValue": 0}}
    dataset.to_zarr("in.zarr", zarr_format=zarr_format, encoding=encoding, consolidated=False)
    assert list_classes(run, "in.zarr") == [1, 2, 3]
    assert read_copy(run, "in.zarr")[1:] == ((0.5, 0, 10, 0, 0.5, 50), 4326)


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_ome_zarr(run, rejected, zarr_format):
    cells = np.stack([VOLUME, VOLUME // 2])
    group = zarr.create_group("in.zarr", zarr_format=zarr_format)
    group.create_array("0", data=cells)
    group.create_array("1", data=cells[..., ::2, ::2])
    axes = [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    scale = {"type": "scale", "scale": [1, 2, 0.5, 0.5]}
    image = {
        "axes": [{"name": "c", "type": "channel"}, *axes],
        "datasets": [{"path": "0", "coordinateTransformations": [scale]}, {"path": "1"}],
    }
    attributes = {"multiscales": [image]}
    group.attrs.update(attributes if zarr_format == 2 else {"ome": attributes})
    assert "has 2 channels" in rejected("count", "in.zarr")
    assert np.array_equal(read_cells(run, "in.zarr", "--select", "c=1"), cells[1])
    assert sum_areas(run, "in.zarr", "--select", "c=1") == pytest.approx(VOLUME.size / 2)
