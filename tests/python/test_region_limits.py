"""Size limits and degenerate grids."""

import numpy as np
import pytest
from oracles import assert_labels, flood_fill

import gridreach


def make_checkerboard(rows, columns):
    """Any size, in the memory of two rows."""
    line = (np.arange(rows + columns) % 2).astype(np.uint8)
    return np.lib.stride_tricks.sliding_window_view(line, columns)[:rows]


def test_more_than_2_to_the_32_cells():
    columns = 2**16
    stripes = np.broadcast_to((np.arange(columns) >= 3).astype(np.uint8), (2**16 + 8, columns))
    assert gridreach.count(stripes) == 2
    table = gridreach.measure(stripes)
    assert table["size"].tolist() == [3 * len(stripes), (columns - 3) * len(stripes)]
    assert table["size"][1] > 2**32


@pytest.mark.huge
def test_more_than_2_to_the_31_cells_labeled():
    stripes = np.broadcast_to((np.arange(2**16) // 2**14).astype(np.uint8), (2**15 + 1, 2**16))
    labels, count = gridreach.label(stripes)
    assert (count, labels.dtype) == (4, np.uint32)
    assert all(np.array_equal(row, stripes[0] + 1) for row in labels[[0, 2**14, -2, -1]])


@pytest.mark.huge
def test_more_than_2_to_the_32_regions(tmp_path):
    """Writes 32 GiB of labels to a temporary file."""
    board = make_checkerboard(2**16 + 1, 2**16)
    assert gridreach.count(board) == board.size > 2**32
    path = tmp_path / "labels"
    try:
        out = np.memmap(path, np.uint64, "w+", shape=board.shape)
        assert gridreach.label(board, out=out)[1] == board.size
        for row in (0, 2**15, 2**16 - 1, 2**16):
            np.testing.assert_array_equal(out[row], row * 2**16 + 1 + np.arange(2**16))
    finally:
        path.unlink()


@pytest.mark.parametrize("dtype", ["i1", "u1", "u2", ">u2"])
def test_a_narrow_out_holds_exactly_as_many_regions_as_it_can_number(dtype):
    max_label = np.iinfo(dtype).max
    out = np.full((1, max_label + 1), 7, dtype)
    with pytest.raises(ValueError, match=r"^out: "):
        gridreach.label(make_checkerboard(1, max_label + 1), out=out)
    assert (out == 7).all()
    assert gridreach.label(make_checkerboard(1, max_label), out=out[:, :max_label])[1] == max_label
    assert out[0, max_label - 1] == max_label


def test_only_the_final_count_must_fit():
    comb = make_checkerboard(1, 2001).repeat(3, axis=0)
    comb[-1] = 1
    labels, count = gridreach.label(comb, background=0, out=np.empty(comb.shape, np.uint8))
    assert_labels((labels, count), (comb, 1))


@pytest.mark.parametrize(
    "shape", [(0,), (0, 0), (3, 0), (3, 0, 5), (1, 9), (9, 1), (1,), (1, 1, 1)]
)
@pytest.mark.parametrize("dtype", ["u1", "f8", "g", "D"])
def test_empty_and_thin_grids(shape, dtype):
    grid = (np.arange(np.prod(shape)).reshape(shape) // 2).astype(dtype)
    expected = flood_fill(grid)
    assert_labels(gridreach.label(grid), expected)
    assert gridreach.count(grid, wrap=True) == expected[1]
    assert {len(column) for column in gridreach.measure(grid).values()} == {expected[1]}
    assert len(gridreach.contacts(grid)["a"]) == max(0, expected[1] - 1)
    np.testing.assert_array_equal(gridreach.sieve(grid, 1), grid)


def test_float_classes_are_not_truncated():
    assert gridreach.measure([[1.2, 1.2, 1.7]])["value"].tolist() == [1.2, 1.7]


def test_large_sparse_classes():
    grid = np.array([[2**63 + 1, 2**63 + 2, 2**40, 2**40 + 2**32]], np.uint64)
    assert gridreach.measure(grid)["value"].tolist() == grid[0].tolist()
    assert gridreach.count(grid, same=[(2**63 + 2, 2**40)]) == 3


def test_nodata_survives_a_sieve():
    grid = np.array([[1, 1, 1, 1], [1, 255, 2, 1], [1, 1, 1, 1]], np.uint8)
    assert gridreach.sieve(grid, 3, nodata=255)[1].tolist() == [1, 255, 1, 1]
    empty = np.full((4, 4), 255, np.uint8)
    assert gridreach.count(empty, nodata=255) == 0
    np.testing.assert_array_equal(gridreach.sieve(empty, 99, nodata=255), empty)


@pytest.mark.parametrize("axes", [2, 3])
def test_corners_wrap(axes):
    grid = np.zeros((4,) * axes, bool)
    grid[(0,) * axes] = grid[(-1,) * axes] = True
    assert gridreach.count(grid, connectivity=axes, wrap=True) == 1
    assert gridreach.count(grid, connectivity=axes - 1, wrap=True) == 2
    assert gridreach.count(grid, connectivity=axes, wrap=0) == 2


@pytest.mark.parametrize("threads", [1, 2, 3, 7, 64])
def test_a_diagonal_crosses_every_strip(threads):
    for line in (np.eye(1500, dtype=bool), np.fliplr(np.eye(1500, dtype=bool))):
        assert_labels(gridreach.label(line, connectivity=8, threads=threads), (line, 1))


def test_an_enclosed_voxel_has_six_faces():
    pairs = gridreach.contacts(np.pad([[[2]]], 1, constant_values=1))
    assert {name: column.tolist() for name, column in pairs.items()} == {
        "a": [1],
        "b": [2],
        "faces": [6],
    }
