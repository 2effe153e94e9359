"""Axes of length 1, masks and containers are handled alike in every function."""

import inspect
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import zarr
from oracles import assert_labels, assert_tables, flood_fill, patches

import gridreach

GRID = patches(1, (6, 7))
VOLUME = patches(2, (4, 5, 6))
WORDS = np.array(["sea", "sand", "forest"])[GRID]


@pytest.mark.parametrize(
    ("plain", "new_axes"),
    [(GRID, (0,)), (GRID, (2,)), (GRID, (0, 1, 4)), (VOLUME, (0, 1)), (VOLUME, (3,))],
)
def test_outer_axes_of_length_one_are_not_spatial(plain, new_axes):
    grid = np.expand_dims(plain, new_axes)
    labels, count = flood_fill(plain, 2)
    expected = labels.reshape(grid.shape), count
    assert_labels(gridreach.label(grid, connectivity=2), expected)
    assert_labels(gridreach.label(grid, connectivity=2, out=np.empty(grid.shape, int)), expected)
    assert gridreach.dask.label(da.from_array(grid, 3))[0].shape == grid.shape
    assert np.array_equal(gridreach.sieve(grid, 3), gridreach.sieve(plain, 3).reshape(grid.shape))

    table = gridreach.measure(grid, spacing=30, intensity=grid)
    plain_table = gridreach.measure(plain, spacing=30, intensity=plain)
    for name in ("area", "perimeter", "edge_length", "mean"):
        np.testing.assert_array_equal(table[name], plain_table[name])
    cells = np.argwhere(gridreach.label(grid)[0] == 2)
    box = [table[f"bbox-{i}"][1] for i in range(2 * grid.ndim)]
    assert box == [*cells.min(axis=0), *cells.max(axis=0) + 1]
    assert [table[f"centroid-{i}"][1] for i in range(grid.ndim)] == pytest.approx(cells.mean(0))


def test_spacing_or_connectivity_makes_an_axis_of_length_one_spatial():
    cell = np.ones((1, 1, 1))
    assert gridreach.measure(cell)["perimeter"] == [4]
    assert gridreach.measure(cell, connectivity=26)["perimeter"] == [6]
    assert gridreach.measure(cell, spacing=(2, 3, 5))["area"] == [30]
    assert gridreach.measure(cell, spacing=(3, 5))["area"] == [15]


@pytest.mark.parametrize("wrap", [2, -1, (False, False, True), (False, True)])
def test_wrap_counts_the_axes_of_the_input(wrap):
    assert gridreach.count(GRID[None], wrap=wrap) == flood_fill(GRID, wrap=[1])[1]


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_batch_axis(axis):
    labels, count = gridreach.label(VOLUME[None], batch_axes=axis + 1, connectivity=8)
    offset = 0
    for index in range(VOLUME.shape[axis]):
        expected, item_count = flood_fill(VOLUME.take(index, axis), 2)
        np.testing.assert_array_equal(labels[0].take(index, axis), expected + offset)
        offset += item_count
    assert count == offset


def test_value_range_and_grouping_by_value():
    is_inside = GRID >= 1
    assert_labels(
        gridreach.label(GRID, value_range=(1, None)), flood_fill(is_inside, 1, ~is_inside)
    )
    assert_labels(gridreach.label(GRID * 50, by="value", background=0), (GRID, 2))
    assert_labels(gridreach.label(WORDS, by="value"), (3 - GRID, 3))


def test_mask_of_a_dask_array():
    grid = np.ma.masked_equal(GRID, 1)
    chunked = da.from_array(grid, 3, asarray=False)
    assert_labels(gridreach.label(chunked), flood_fill(GRID, mask=grid.mask))
    np.testing.assert_array_equal(gridreach.sieve(chunked, 3).mask, grid.mask)


def make_zarr_strings(words):
    array = zarr.create_array({}, shape=words.shape, dtype=str)
    array[:] = words
    return array


@pytest.mark.parametrize(
    "convert",
    [
        lambda words: words.astype("T"),
        lambda words: words.astype("O"),
        pd.DataFrame,
        make_zarr_strings,
    ],
)
def test_strings_of_variable_width(convert):
    grid = convert(WORDS)
    assert_tables(gridreach.measure(grid, nodata="sea"), gridreach.measure(WORDS, nodata="sea"))
    sieved = gridreach.sieve(grid, 3, fill="not classified")
    assert sieved.dtype == np.asarray(grid).dtype
    expected = gridreach.sieve(WORDS.astype("U20"), 3, fill="not classified")
    assert sieved.tolist() == expected.tolist()


@pytest.mark.parametrize("cells", [GRID.astype(int) + 2**60, WORDS], ids=["Int64", "string"])
def test_missing_cells_of_a_data_frame(cells):
    frame = pd.DataFrame(cells).convert_dtypes().mask(GRID == 1)
    assert_labels(gridreach.label(frame), flood_fill(GRID, mask=GRID == 1))
    np.testing.assert_array_equal(pd.DataFrame(gridreach.sieve(frame, 3)).isna(), GRID == 1)


@pytest.mark.parametrize("path", ["cover.tif", Path("cover.tif")])
def test_a_path_is_rejected(path):
    with pytest.raises(TypeError, match=r"^grid: .*path 'cover.tif'"):
        gridreach.count(path)


def test_signatures_list_the_shared_keywords():
    for function in (gridreach.count, gridreach.label, gridreach.measure, gridreach.sieve):
        assert inspect.signature(function).parameters["connectivity"].default == 1
        with pytest.raises(TypeError, match=r"^conectivity: "):
            function(GRID, conectivity=8)
