"""Elevation models for the tests of `band` and `bottleneck`."""

import numpy as np
import rasterio
from rasterio import Affine
from scipy import ndimage

UTM = "EPSG:32632"
NORTH_UP = Affine(30, 0, 600_000, 0, -20, 5_200_000)
CELLS = [(3, 4), (30, 50), (35, 6), (8, 44), (20, 25)]


def make_hills():
    field = ndimage.gaussian_filter(np.random.default_rng(5).normal(size=(40, 56)), 2)
    cells = np.round(500 + 600 * field).astype(np.int16)
    cells[tuple(np.transpose(CELLS))] = 500
    return cells


def write_model(path, cells, transform=NORTH_UP, crs=UTM, nodata=None, **tags):
    height, width = cells.shape
    layout = {"height": height, "width": width, "count": 1, "dtype": cells.dtype}
    with rasterio.open(path, "w", crs=crs, transform=transform, nodata=nodata, **layout) as raster:
        raster.write(cells, 1)
        for name, value in tags.items():
            setattr(raster, name, [value])


def to_flags(cells):
    return [f"--cell={row},{column}" for row, column in cells]
