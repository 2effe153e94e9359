"""Regions of chunked Dask arrays: ``pip install gridreach[dask]``.

The regions are those of the in-memory functions, for any chunks. Labels run 1..N and are the same
for the same chunks, but do not follow the order of the cells.
With ``by="value"`` they rise by value.
"""

from collections.abc import Iterable
from typing import Any, Unpack

import dask.array as da

from gridreach._adapter import GridResult
from gridreach._region_arguments import RegionKeywords
from gridreach._spacing import Spacing
from gridreach.dask._graph import RegionGraph, build_count, build_labels
from gridreach.dask._input import ChunkedGrid
from gridreach.dask._sieve import fill_holes, sieve
from gridreach.dask._table import build_table

__all__ = ["count", "fill_holes", "label", "measure", "sieve"]


def count(grid: Any, **options: Unpack[RegionKeywords]) -> da.Array:
    """Count the regions, reading each chunk once.

    Parameters
    ----------
    grid : dask.array.Array
        Or a DataArray, or anything that `dask.array.asanyarray` takes, such as a Zarr array.
    **options
        As for `gridreach.count`, but `threads` is for each chunk and defaults to 1.

    Returns
    -------
    dask.array.Array
        A lazy integer.

    Examples
    --------
    >>> import dask.array as da
    >>> int(gridreach.dask.count(da.eye(6, chunks=2), background=0, connectivity=8))
    1
    """
    return build_count(RegionGraph(ChunkedGrid(grid, options)))


def label(grid: Any, **options: Unpack[RegionKeywords]) -> tuple[GridResult, da.Array]:
    """Number the regions 1..N.

    Each chunk is read twice, so that it need not stay in memory. Persist a grid that is costly
    to compute, or that is not deterministic.

    Parameters
    ----------
    grid, **options
        As for `count`.

    Returns
    -------
    labels : dask.array.Array, or a DataArray of one for a DataArray
        With the grid's chunks; uint32, or uint64 for 2**32 cells or more.
    count : dask.array.Array
        A lazy integer. Compute both together to share the work.

    Examples
    --------
    >>> import dask, dask.array as da
    >>> grid = da.from_array(np.array([[1, 1, 0, 1]]), chunks=1)
    >>> labels, count = dask.compute(*gridreach.dask.label(grid, background=0))
    >>> int(count), sorted(np.bincount(labels[0])[1:].tolist())
    (2, [1, 2])
    """
    graph = RegionGraph(ChunkedGrid(grid, options))
    region_count = build_count(graph)
    return graph.grid.adapter.wrap_labels(build_labels(graph)[0]), region_count


def measure(
    grid: Any,
    *,
    properties: Iterable[str] | None = None,
    spacing: Spacing | None = None,
    intensity: Any = None,
    **options: Unpack[RegionKeywords],
) -> dict[str, da.Array]:
    """Measure every region, reading each chunk once, or twice with a `tolerance`.

    Parameters
    ----------
    grid, **options
        As for `count`.
    properties, spacing, intensity
        As for `gridreach.measure`. A property that needs a whole region at once, such as
        ``solidity``, raises ValueError. The intensity is rechunked like the grid.

    Returns
    -------
    dict of dask.array.Array
        The lazy columns of `gridreach.measure`, of unknown length; compute them together. Labels
        are those of `label` for the same chunks. With a `tolerance`, rows are in no defined order.

    Examples
    --------
    >>> import dask, dask.array as da
    >>> (table,) = dask.compute(gridreach.dask.measure(da.ones((4, 6), chunks=2)))
    >>> table["size"], table["perimeter"]
    (array([24]), array([20]))
    """
    chunked = ChunkedGrid(grid, options, spacing)
    if intensity is not None:
        intensity = chunked.align("intensity", intensity, channels=True)
    return chunked.adapter.restore_columns(build_table(chunked, properties, intensity))
