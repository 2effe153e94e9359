"""Making and reading grid files, and a plain oracle, for the command's tests."""

import csv
import io
import warnings

import numpy as np
import rasterio
from rasterio.transform import Affine
from scipy import ndimage

UTM = {"crs": "EPSG:32618", "transform": Affine(30, 0, 500_000, 0, -30, 4_000_000)}
PAINTING = "5\nRRRBB\nGGBBB\nBBBRR\nBBRRR\nRRRRR\n"


def open_raster(*arguments, **options):
    with warnings.catch_warnings(action="ignore"):
        return rasterio.open(*arguments, **options)


def write_raster(path, cells, *, colors=None, valid=None, **profile):
    """`cells` is (rows, columns) or (bands, rows, columns)."""
    bands = cells.reshape(-1, *cells.shape[-2:])
    count, height, width = bands.shape
    size = {"count": count, "height": height, "width": width, "dtype": cells.dtype}
    with open_raster(path, "w", **{"driver": "GTiff", **size, **profile}) as raster:
        raster.write(bands)
        if colors:
            raster.write_colormap(1, colors)
        if valid is not None:
            raster.write_mask(valid)
    return path


def read_raster(path):
    with open_raster(path) as raster:
        return raster.read(1)


def patches(shape, classes=4, seed=0, dtype=np.uint8):
    """Smooth blobs with some speckle."""
    rng = np.random.default_rng(seed)
    field = ndimage.uniform_filter(rng.random(shape, np.float32), 5)
    cells = np.digitize(field, np.quantile(field, np.arange(1, classes) / classes))
    return np.where(rng.random(shape) < 0.02, 0, cells).astype(dtype)


def expected_labels(cells, reach=1, hidden=False):
    """SciPy's labels, class by class, renumbered in the order of first cells."""
    shown = ~np.broadcast_to(hidden, cells.shape) & (cells == cells)
    structure = ndimage.generate_binary_structure(cells.ndim, reach)
    labels = np.zeros(cells.shape, np.int64)
    for value in np.unique(cells[shown]):
        part = ndimage.label((cells == value) & shown, structure)[0]
        labels += np.where(part > 0, part + labels.max(), 0)
    _, first, inverse = np.unique(np.append(0, labels), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse[1:]].reshape(cells.shape)


def rows_of(text, **dialect):
    return list(csv.DictReader(io.StringIO(text), **dialect))


def column(rows, name):
    return np.array([float(row[name]) for row in rows])
