"""Grids of classes for the region benchmarks. In all of them, 0 is the background."""

import gzip
import warnings
from functools import cache

import cv2
import numpy as np
import rasterio
from scipy import ndimage

from bench.harness import shared


@cache
def real(name):
    """A raster among the outside files, with its nodata as 0."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(shared(f"data/classes/{name}")) as raster:
            return np.nan_to_num(raster.read(1, masked=True).filled(0))


def real_mask(name):
    """The ink of a scan, or the land of a map: whichever value is rarer."""
    mask = real(name) != 0
    return mask if mask.mean() < 0.5 else ~mask


@cache
def volume(name):
    path = shared(f"data/volumes/{name}")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return np.load(file)


def noise(rng, shape, classes=3):
    return rng.integers(1, classes + 1, shape, dtype=np.uint8)


def smooth(rng, shape, scale=32):
    """Heights around 0, with features about `scale` cells wide."""
    coarse = rng.standard_normal([length // scale + 2 for length in shape], dtype=np.float32)
    if len(shape) == 2:
        return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return ndimage.zoom(coarse, np.divide(shape, coarse.shape), order=1)


def blobs(rng, shape):
    heights = smooth(rng, shape)
    return np.uint8(1) + (heights > -0.4) + (heights > 0.4)


def voronoi(rng, shape, dtype, cells=2000):
    """Like a segmentation: convex cells with large, sparse numbers."""
    half = [length // 2 for length in shape]
    seeds = np.zeros(half, dtype)
    seeds.flat[rng.choice(seeds.size, cells, replace=False)] = rng.integers(1, 2**31, cells)
    nearest = ndimage.distance_transform_edt(
        seeds == 0, return_distances=False, return_indices=True
    )
    coarse = seeds[tuple(nearest)]
    # Doubled, with each plane shifted at random so that no two planes repeat each other.
    for axis, length in enumerate(half):
        coarse = coarse.take(np.arange(2 * length) // 2, axis)
    return np.stack([np.roll(plane, rng.integers(0, 2, 2), (0, 1)) for plane in coarse])


def pattern(name, side):
    """What tuning on real data misses."""
    row, column = np.ogrid[:side, :side]
    row, column = row.astype(np.int32), column.astype(np.int32)
    if name == "every cell its own region":
        return (row * side + column + 1).astype(np.uint32)
    if name == "spiral":
        ring = np.minimum(np.minimum(row, column), side - 1 - np.maximum(row, column))
        odd = (ring % 2 == 1) ^ ((row == column + 1) & (row < side // 2))
    else:
        odd = {
            "checkerboard": lambda: (row + column) % 2,
            "diagonal stripes": lambda: (row + column) // 2 % 2,
            "comb": lambda: (column % 2) * (row < side - 1),
            "one region": lambda: 0 * row * column,
        }[name]()
    return np.uint8(1) + odd.astype(np.uint8)


PATTERNS = (
    "checkerboard",
    "diagonal stripes",
    "comb",
    "spiral",
    "one region",
    "every cell its own region",
)
