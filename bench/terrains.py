"""Generated elevation models, and stops on them."""

import functools

import cv2
import numpy as np


@functools.lru_cache(maxsize=2)
def fractal(seed, side, dtype):
    """Hills of every size, from 0 to 3000 (or what the type holds). Do not modify it."""
    rng = np.random.default_rng(seed)
    field = rng.standard_normal((5, 5), np.float32)
    while len(field) < side:
        size = min(2 * len(field) - 1, side)
        field = cv2.resize(field, (size, size), interpolation=cv2.INTER_CUBIC)
        field += (rng.random(field.shape, np.float32) - 0.5) * (2.5 * (5 / size) ** 0.9)
    top = min(3000, np.iinfo(dtype).max) if np.issubdtype(dtype, np.integer) else 3000
    field -= field.min()
    field *= top / field.max()
    return field.astype(dtype, copy=False)


def random_stops(rng, grid, count):
    return rng.integers(0, grid.shape, (count, grid.ndim))


def level_stops(rng, grid, count):
    """The hard case: stops at as nearly one elevation as a large sample of the cells offers."""
    cells = random_stops(rng, grid, max(50 * count, min(grid.size, 200_000)))
    elevations = grid[tuple(cells.T)].astype(np.float64)
    level = np.nanquantile(elevations, rng.uniform(0.3, 0.7))
    return cells[np.argsort(np.abs(elevations - level), kind="stable")[:count]]


def noise(rng, shape, count=5):
    grid = rng.integers(1, 1_000_000, shape, dtype=np.int32)
    stops = random_stops(rng, grid, count)
    grid[tuple(stops.T)] = 500_000
    return grid, stops


def speckled(rng, side):
    """Terrain with a fifth of its cells missing."""
    grid = fractal(int(rng.integers(1000)), side, np.float32).copy()
    grid[rng.random(grid.shape, np.float32) < 0.2] = np.nan
    return grid, level_stops(rng, grid, 5)


def maze(rng, side):
    """A binary-tree maze of an odd side, with uneven floors and walls that can be climbed."""
    grid = rng.integers(600_000, 1_000_000, (side, side), dtype=np.int32)
    floor = np.zeros(grid.shape, bool)
    floor[::2, ::2] = floor[0] = floor[:, 0] = True
    floor[1::2, 2::2] = northward = rng.random((side // 2, side // 2)) < 0.5
    floor[2::2, 1::2] = ~northward
    grid[floor] = rng.integers(0, 600_000, floor.sum())
    stops = 2 * rng.integers(0, side // 2, (5, 2))
    grid[tuple(stops.T)] = 500_000
    return grid, stops


def staircase(rng, side):
    """One winding chain of gates, each passed low or high for the same price: nothing is pruned."""
    grid = np.full((side, side), np.nan, np.float32)
    lanes = range(0, side - 1, 3)
    gates = np.arange(1, side - 1, 2)
    total = len(lanes) * len(gates)
    depths = rng.permutation(total).reshape(len(lanes), -1)
    for lane, row in enumerate(lanes):
        grid[row : row + 2] = 0
        grid[row, gates] = -depths[lane]
        grid[row + 1, gates] = total - depths[lane]
        end = 0 if lane % 2 else side - 1
        grid[row + 2 : row + 3, end] = 0
    return grid, np.array([(0, 0), (row, end)])
