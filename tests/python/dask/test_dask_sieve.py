"""Any chunks give the results of `sieve` and `fill_holes` in memory."""

import dask
import dask.array as da
import numpy as np
import pytest
import xarray
from scipy import ndimage

import gridreach

FIELD = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal((9, 14, 11)), 0.6)
GRID = np.digitize(FIELD, np.quantile(FIELD, [0.15, 0.3, 0.9])).astype(np.int16)
SEEDS = FIELD[::-1] > 0.7


@pytest.fixture(autouse=True, scope="module")
def use_synchronous_scheduler():
    with dask.config.set(scheduler="synchronous"):
        yield


def assert_as_in_memory(name, grid, chunks, **options):
    chunked = da.from_array(grid, chunks, asarray=False)
    lazy = getattr(gridreach.dask, name)(chunked, **options)
    expected = getattr(gridreach, name)(grid, **options)
    assert (lazy.chunks, lazy.dtype) == (chunked.chunks, expected.dtype)
    actual = lazy.compute()
    np.testing.assert_array_equal(np.asarray(actual), np.asarray(expected))
    np.testing.assert_array_equal(np.ma.getmaskarray(actual), np.ma.getmaskarray(expected))
    assert not np.array_equal(expected, grid)


@pytest.mark.parametrize("chunks", [(4, 5, 5), (2, -1, 10)])
@pytest.mark.parametrize(
    "options",
    [
        {"min_size": 4},
        {"min_size": 9, "connectivity": 26, "same": [(2, 3)], "wrap": True},
        {"min_size": 200, "by": "value"},
        {"largest": 2, "per_class": True, "background": 2, "batch_axes": 0},
        {"clear_border": True, "fill": 7, "wrap": 2},
        {"seeds": SEEDS, "fill": "neighbor"},
        {"seeds": np.argwhere(SEEDS), "fill": 7, "batch_axes": 1},
        {"where": {"area": (10, 900), "max": (0, None)}, "spacing": 1.5, "intensity": FIELD},
        {"min_size": 3, "value_range": (None, 1)},
    ],
)
def test_sieve(chunks, options):
    assert_as_in_memory("sieve", GRID, chunks, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"same": [(1, 2)], "max_size": 3, "wrap": True},
        {"value_range": (2, None), "batch_axes": 2, "connectivity": 8},
    ],
)
def test_fill_holes(options):
    assert_as_in_memory("fill_holes", GRID * (GRID != 1), (4, 5, 5), **options)


def test_masks_and_axes_of_length_1():
    masked = np.ma.MaskedArray(GRID, SEEDS)
    assert_as_in_memory("sieve", masked, 5, min_size=4)
    assert_as_in_memory("fill_holes", masked[4:5] >= 2, 5)
    assert gridreach.dask.sieve(da.zeros((0, 3)), 2).compute().shape == (0, 3)


def test_a_data_array_stays_lazy():
    grid = xarray.DataArray(GRID[0], {"y": range(14), "x": range(11)}).chunk(5)
    sieved = gridreach.dask.sieve(grid, 3)
    assert sieved.chunks == grid.chunks
    xarray.testing.assert_identical(sieved.compute(), gridreach.sieve(grid.compute(), 3))


def test_holes_in_labels_are_filled():
    ring = xarray.DataArray(np.pad([[0]], 1, constant_values=7), dims=("y", "x"))
    labels = gridreach.label(ring, background=0)[0]
    assert gridreach.fill_holes(labels).all()
    assert gridreach.dask.fill_holes(labels.chunk(2)).all()


@pytest.mark.parametrize(
    ("error", "message", "options"),
    [
        (ValueError, "largest: ", {"largest": 1}),
        (ValueError, "seeds: ", {"seeds": (9, 0, 0), "fill": 0}),
        (ValueError, "solidity", {"where": {"solidity": (0.5, None)}}),
        (ValueError, "where: ", {"where": {"centroid": (0.5, None)}}),
        (TypeError, "grid: ", {"channel_axis": 0}),
    ],
)
def test_invalid_arguments_raise_before_computing(error, message, options):
    with pytest.raises(error, match=message):
        gridreach.dask.sieve(da.from_array(GRID, 5), **options)
