"""Reference implementations, generators and assertions."""

import itertools

import numpy as np


def flood_fill(grid, connectivity=1, mask=None, wrap=(), tolerance=0):
    """Labels in row-major order of first cells. A cell may be anything that compares with ==."""
    mask = np.zeros(np.shape(grid), bool) if mask is None else mask
    labels = np.zeros(mask.shape, np.int64)
    moves = itertools.product((-1, 0, 1), repeat=labels.ndim)
    steps = [step for step in moves if 0 < np.count_nonzero(step) <= connectivity]

    def neighbors(cell):
        for step in steps:
            moved = enumerate(zip(cell, step, labels.shape, strict=True))
            other = tuple((i + d) % n if axis in wrap else i + d for axis, (i, d, n) in moved)
            if all(0 <= i < n for i, n in zip(other, labels.shape, strict=True)):
                yield other

    def joins(a, b):
        return abs(a.item() - b.item()) <= tolerance if tolerance else np.all(a == b)

    count = 0
    for first in np.ndindex(labels.shape):
        if labels[first] or mask[first]:
            continue
        count += 1
        labels[first] = count
        pending = [first]
        while pending:
            cell = pending.pop()
            for other in neighbors(cell):
                if not labels[other] and not mask[other] and joins(grid[cell], grid[other]):
                    labels[other] = count
                    pending.append(other)
    return labels, count


def in_scan_order(labels):
    """The same partition, numbered in row-major order of first cells."""
    values, first, indices = np.unique(np.r_[0, labels.ravel()], True, True)
    numbers = np.empty(len(values), np.int64)
    numbers[np.argsort(first)] = np.arange(len(values))
    return numbers[indices[1:]].reshape(labels.shape)


def assert_labels(result, expected):
    np.testing.assert_array_equal(result[0], expected[0])
    assert result[0].shape == expected[0].shape
    assert result[1] == expected[1]


def assert_tables(table, expected):
    assert list(table) == list(expected)
    for name, column in expected.items():
        assert table[name].dtype == column.dtype, name
        if column.dtype.kind == "f":
            np.testing.assert_allclose(table[name], column, rtol=1e-9, atol=1e-9, err_msg=name)
        else:
            np.testing.assert_array_equal(table[name], column, err_msg=name)


def patches(seed, shape, classes=3, dtype=np.uint8):
    """Random classes in which a cell often repeats an earlier neighbor."""
    rng = np.random.default_rng(seed)
    grid = rng.integers(0, classes, shape)
    for axis in range(grid.ndim):
        grid = np.where(rng.random(shape) < 0.4, np.roll(grid, 1, axis), grid)
    return grid.astype(dtype)
