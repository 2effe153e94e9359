"""Counting and labeling regions."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._adapter import GridResult
from gridreach._arguments import Array, is_borrowable
from gridreach._region_arguments import RegionArguments, RegionKeywords, expand_signature

SLAB_CELLS = 2**26


@expand_signature
def count(
    grid: ArrayLike,
    **options: Unpack[RegionKeywords],
) -> int:
    """Count the regions: the largest sets of neighboring cells of one class.

    It takes memory for a few rows or slices, and time nearly linear in the cells.

    Parameters
    ----------
    grid : array_like
        Numbers or text on one, two or three spatial axes; outer axes of length 1 do not count.
        Masked and NaN cells belong to no region, nor do those with a DataArray's ``_FillValue``.
    connectivity : int
        4 or 8 neighbors in 2D; 6, 18 or 26 in 3D; or, as in scikit-image, the number of axes on
        which one step may move. By default neighbors share a face.
    background : value, optional
        Belongs to no region. Zero is an ordinary class unless it is named here. In a boolean
        grid the default is False.
    nodata : value, optional
        Belongs to no region either, and `sieve` leaves it unchanged.
    same : list of groups of values
        Each group counts as one class. Groups that overlap join.
    tolerance : number
        Neighbors join if they differ by at most this much. Joins are transitive. Excludes
        `same`.
    value_range : (low, high), optional
        Read the grid as the mask of its cells in this inclusive range. Either limit may be None.
    by : {"region", "value"}
        With "value", all cells of one value are one region, numbered by rising value.
    wrap : bool, int or sequence
        The periodic axes: True for all, axis numbers, or a boolean for each axis.
    batch_axes : int, str or sequence
        Axes whose indices are processed separately, such as time. Labels stay unique, and tables
        get a column of indices for each. A DataArray's axes may be given by name.
    channel_axis : int or str, optional
        The axis of color channels. Each color is then a class, and options name colors as
        tuples. The other arguments count axes without this one.
    threads : int, optional
        By default, chosen from the grid's size and the cores. Results never depend on it.

    Returns
    -------
    int

    Examples
    --------
    >>> grid = [[1, 1, 0],
    ...         [0, 2, 2]]
    >>> gridreach.count(grid)
    4
    >>> gridreach.count(grid, background=0)
    2
    >>> gridreach.count(grid, background=0, same=[(1, 2)])
    1
    """
    arguments = RegionArguments(grid, options)
    return _core.count(arguments.cells, arguments.options)


@expand_signature
def label(
    grid: ArrayLike,
    *,
    out: Array | None = None,
    **options: Unpack[RegionKeywords],
) -> tuple[GridResult, int]:
    """Number the regions 1..N, in row-major order of their first cells.

    Parameters
    ----------
    grid, **options
        As for `count`.
    out : ndarray, optional
        Receives the labels: an array or `numpy.memmap` of the grid's shape and any integer type.
        If N does not fit, ValueError is raised and `out` is left unchanged.

    Returns
    -------
    labels : ndarray, or DataArray for a DataArray
        0 where a cell belongs to no region. Without `out` it has the grid's memory order and is
        uint32, or uint64 for 2**32 cells or more.
    count : int

    Examples
    --------
    >>> labels, count = gridreach.label([[7, 0, 7],
    ...                                  [7, 0, 3]], background=0)
    >>> labels
    array([[1, 0, 2],
           [1, 0, 3]], dtype=uint32)
    >>> count
    3
    """
    arguments = RegionArguments(grid, options)
    if out is None:
        labels, region_count = _core.label_new(arguments.cells, arguments.options)
        return arguments.grid.wrap_labels(labels), region_count
    return out, label_into(arguments, arguments.grid.align_out(out))


def label_into(arguments: RegionArguments, out: Array) -> int:
    """Write the labels to `out`, and return their count."""
    cells, options = arguments.cells, arguments.options
    if out.dtype.kind not in "iu":
        raise TypeError(f"out: must hold integers; got {out.dtype}")
    if np.shares_memory(out, arguments.grid.data):
        raise ValueError("out: must not share memory with the grid")
    if not is_borrowable(out) or np.may_share_memory(out, cells):
        labels = np.empty_like(cells, out.dtype.char)
        region_count = _core.label(cells, options, labels)
        out[...] = labels
        return region_count
    # Labeling in one pass keeps bit masks of the whole grid, which may exceed memory.
    if isinstance(out, np.memmap) and out.size > SLAB_CELLS and out.flags.c_contiguous:
        return _core.label_in_slabs(cells, options, out, max(1, SLAB_CELLS * len(out) // out.size))
    return _core.label(cells, options, out)


def get_label_dtype(cell_count: int) -> type[np.uint32 | np.uint64]:
    """Return the type of the labels of a grid with this many cells."""
    return np.uint32 if cell_count < 2**32 else np.uint64


@expand_signature
def contacts(
    grid: ArrayLike,
    **options: Unpack[RegionKeywords],
) -> dict[str, Array]:
    """Find the pairs of regions that share a cell face.

    Parameters
    ----------
    grid, **options
        As for `count`.

    Returns
    -------
    dict of ndarray
        A sorted row for each pair: their labels ``a`` < ``b``, as `label` numbers them, and how
        many ``faces`` they share.

    Examples
    --------
    >>> pairs = gridreach.contacts([[1, 1, 2],
    ...                             [3, 3, 2]])
    >>> [pairs[name].tolist() for name in ("a", "b", "faces")]
    [[1, 1, 2], [2, 3, 3], [1, 2, 1]]
    """
    arguments = RegionArguments(grid, options)
    a, b, faces, batch = _core.contacts(arguments.cells, arguments.options)
    return {
        **dict(zip(arguments.grid.batch_names, batch, strict=True)),
        "a": a,
        "b": b,
        "faces": faces,
    }
