"""Ranges of values that connect some cells: the narrowest band, the bottleneck and the route."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridreach import _core
from gridreach._adapter import Axis, GridAdapter, GridResult
from gridreach._arguments import (
    MAX_INT64,
    Array,
    Number,
    as_array,
    as_cells,
    as_integer,
    as_number,
    as_threads,
)
from gridreach._spacing import Spacing


class Band(NamedTuple):
    """The values from `low` to `high`, both included. Integers for an integer grid."""

    low: float
    high: float
    width: float


class Bottleneck(NamedTuple):
    """The `level` at which a grid connects, and the index of a `cell` with that value."""

    level: float
    cell: tuple[int, ...]


class _RouteTuple(NamedTuple):
    cells: NDArray[np.int64]
    order: NDArray[np.int64]
    length: float


class Route(_RouteTuple):
    """A route through some points. As a tuple, it is `cells`, `order` and `length`.

    Attributes
    ----------
    cells : (n, 2) array
        The index of each cell. A closed route has the depot at both ends. If all points are the
        depot, it is the only cell.
    order : array
        The index of each point, in the order of the visits, starting with 0.
    length : float
        Horizontal, in the unit of `spacing`.
    climb : float
        The sum of all rises.
    steepest_grade : float
        The greatest rise or fall of a step over its length.
    climb_weight : float
        The weight that was used.
    """

    climb: float
    steepest_grade: float
    climb_weight: float


class Unreachable(ValueError):
    """The points, or the two faces, cannot all be connected.

    Attributes
    ----------
    groups : list of list of int
        The indices of the points, in groups that can reach each other. Empty for faces.
    """

    def __init__(self, message: str, groups: list[list[int]]) -> None:
        super().__init__(message, groups)
        self.groups = groups

    def __str__(self) -> str:
        return str(self.args[0])


def narrowest_band(
    elevation: ArrayLike,
    points: ArrayLike,
    *,
    connectivity: int | None = None,
    nodata: Number | None = None,
    avoid: ArrayLike | None = None,
    threads: int | None = None,
) -> Band:
    """Find the narrowest range of values within which all the points are connected.

    The answer is exact. Of equally narrow bands, it is the lowest.

    Parameters
    ----------
    elevation : 2D or 3D array_like
        Of any real type and under 2**32 cells. No step enters a masked, NaN or infinite cell, or
        one that a DataArray marks as missing.
    points : (n, ndim) array_like
        The index of each point, counted from 0.
    connectivity : int, optional
        4 or 8 neighbors in 2D; 6, 18 or 26 in 3D; or 1, 2 or 3 for the number of axes on which a
        step may move. By default, all neighbors. A diagonal step needs only its two ends.
    nodata : number, optional
        One more value that no step enters.
    avoid : array_like, optional
        Obstacles of a 2D grid. No step enters a true cell, or cuts its corner diagonally.
    threads : int, optional
        By default, chosen from the grid's size.

    Returns
    -------
    Band
        `low`, `high` and `width`.

    Raises
    ------
    Unreachable
        If missing cells or obstacles separate the points.
    ValueError
        If a point lies outside the grid, on a missing cell or on an obstacle.

    See Also
    --------
    find_bottleneck, route, reachable

    Examples
    --------
    >>> elevation = [[5, 6, 9], [1, 9, 7], [2, 9, 6]]
    >>> gridreach.narrowest_band(elevation, [(0, 0), (2, 2)])
    Band(low=5, high=7, width=2)
    """
    grid = _adapt_grid("elevation", elevation, connectivity, nodata)
    job = _make_job(grid, _as_points("points", points, grid), connectivity, avoid, threads)
    return Band(*_core.narrowest_band(*job))


def find_bottleneck(
    grid: ArrayLike,
    points: ArrayLike | None = None,
    *,
    across: Axis | None = None,
    limit: Literal["high", "low"] = "high",
    connectivity: int | None = None,
    nodata: Number | None = None,
    avoid: ArrayLike | None = None,
    threads: int | None = None,
) -> Bottleneck:
    """Find the exact level at which all points, or two opposite faces, become connected.

    This is the lowest pass between valleys, the water level that floods a town, or the threshold at
    which a sample percolates.

    Parameters
    ----------
    grid, points, connectivity, nodata, avoid, threads
        As for `narrowest_band`.
    across : int or str, optional
        Instead of `points`: the axis, or a DataArray's dimension, whose first and last index must
        be connected.
    limit : {"high", "low"}
        "high" finds the least level such that the cells at or below it connect, and "low" the
        greatest for the cells at or above it.

    Returns
    -------
    Bottleneck
        `level`, and the index of a `cell` that has that value and lies on the connection.

    Raises
    ------
    Unreachable
        If missing cells or obstacles leave no connection.

    Examples
    --------
    >>> elevation = [[1, 8, 2], [3, 6, 1], [2, 9, 4]]
    >>> gridreach.find_bottleneck(elevation, [(0, 0), (0, 2)])
    Bottleneck(level=6, cell=(1, 1))
    >>> gridreach.find_bottleneck(elevation, across=1, limit="low")
    Bottleneck(level=3, cell=(1, 0))
    """
    if (points is None) == (across is None):
        raise ValueError("points: give either points or across")
    if limit not in ("high", "low"):
        raise ValueError(f"limit: must be 'high' or 'low'; got {limit!r}")
    adapter = _adapt_grid("grid", grid, connectivity, nodata)
    indices, axis = None, None
    if points is not None:
        indices = _as_points("points", points, adapter)
    elif (axis := adapter.get_axis("across", across)) in adapter.axes:
        axis = adapter.axes.index(axis)
    else:
        raise ValueError(f"across: axis {across!r} of shape {adapter.shape} is not spatial")
    job = _make_job(adapter, indices, connectivity, avoid, threads)
    level, voxel = _core.find_bottleneck(*job, axis, limit == "low")
    cell = adapter.restore_points(np.array(voxel[-adapter.data.ndim :]))
    return Bottleneck(level, tuple(cell.tolist()))


def route(
    elevation: ArrayLike,
    points: ArrayLike,
    band: Sequence[Number],
    *,
    spacing: Spacing | None = None,
    climb_weight: float | None = None,
    max_grade: float | None = None,
    avoid: ArrayLike | None = None,
    closed: bool = True,
    keep_order: bool = False,
    connectivity: int | None = None,
    nodata: Number | None = None,
    threads: int | None = None,
) -> Route:
    """Plan a route from the first point through all others that never leaves a band.

    Its cost is its horizontal length plus `climb_weight` times its climb. For up to 12 distinct
    points the order of the visits is optimal. For more, it comes from a heuristic that is at most
    twice as long as the shortest.

    Parameters
    ----------
    elevation, points, avoid, connectivity, nodata, threads
        As for `narrowest_band`, in 2D. The first point is the depot.
    band : Band or (low, high)
        It must contain the elevation of every point. Its ends may be infinite.
    spacing : number, pair or "auto", optional
        The distance between rows and between columns, in the unit of the elevations; 1 by default.
        Each is a number, or has one for each row. "auto" takes them from a DataArray's coordinates.
    climb_weight : float, optional
        0 gives the shortest route. The default avoids climbs that cost at most 0.1% of its length.
    max_grade : float, optional
        The limit on each step's rise or fall over its length.
    closed : bool
        If false, the route ends at its last visit.
    keep_order : bool
        Visit the points in the given order.

    Returns
    -------
    Route
        `cells`, `order`, `length`, `climb`, `steepest_grade` and `climb_weight`.

    Raises
    ------
    Unreachable
        If the band, `avoid` or `max_grade` separates the points.

    Examples
    --------
    >>> elevation = [[5, 6, 9], [1, 9, 7], [2, 9, 6]]
    >>> tour = gridreach.route(elevation, [(0, 0), (2, 2)], (5, 7), spacing=(4, 3))
    >>> tour.cells.tolist()
    [[0, 0], [0, 1], [1, 2], [2, 2], [1, 2], [0, 1], [0, 0]]
    >>> tour.length, tour.climb
    (24.0, 3.0)
    """
    grid = _adapt_grid("elevation", elevation, connectivity, nodata, spacing)
    if grid.data.ndim != 2:
        raise ValueError(f"elevation: a route needs 2 spatial axes; got shape {grid.shape}")
    indices = _as_points("points", points, grid)
    cells, order, length, *figures = _core.route(
        *_make_job(grid, indices, connectivity, avoid, threads),
        *_as_band_ends(band),
        grid.spacing,
        None if climb_weight is None else float(as_number("climb_weight", climb_weight)),
        None if max_grade is None else float(as_number("max_grade", max_grade)),
        bool(closed),
        bool(keep_order),
    )
    result = Route(grid.restore_points(cells), order, length)
    result.climb, result.steepest_grade, result.climb_weight = figures
    return result


def reachable(
    elevation: ArrayLike,
    start: ArrayLike,
    band: Sequence[Number],
    *,
    connectivity: int | None = None,
    nodata: Number | None = None,
    avoid: ArrayLike | None = None,
    threads: int | None = None,
) -> GridResult:
    """Mark the cells that are connected to `start` within a band.

    Parameters
    ----------
    elevation, connectivity, nodata, avoid, threads
        As for `narrowest_band`.
    start : index
    band : Band or (low, high)
        It must contain the value of `start`. Its ends may be infinite.

    Returns
    -------
    ndarray or DataArray of bool
        Of the input's shape, and with its coordinates.

    Examples
    --------
    >>> gridreach.reachable([[5, 6, 9, 5]], (0, 0), (5, 7))
    array([[ True,  True, False, False]])
    """
    grid = _adapt_grid("elevation", elevation, connectivity, nodata)
    job = _make_job(grid, _as_points("start", [start], grid), connectivity, avoid, threads)
    return grid.wrap_mask(_core.reachable(*job, *_as_band_ends(band)))


def _adapt_grid(
    name: str,
    array: ArrayLike,
    connectivity: int | None,
    nodata: Number | None,
    spacing: Spacing | None = None,
) -> GridAdapter:
    grid = GridAdapter(name, array, connectivity=connectivity or 1, nodata=nodata, spacing=spacing)
    if grid.data.ndim < 2:
        raise ValueError(f"{name}: must have 2 or 3 spatial axes; got shape {grid.shape}")
    grid.data = as_cells(name, grid.data)
    return grid


def _make_job(
    grid: GridAdapter,
    points: Array | None,
    connectivity: int | None,
    avoid: ArrayLike | None,
    threads: int | None,
) -> tuple[Array, Array | None, Array | None, Array | None, int, float | None, int]:
    """Return the arguments that the extension's functions start with."""
    return (
        grid.data,
        grid.mask,
        None if avoid is None else _as_obstacles(avoid, grid),
        points,
        0 if connectivity is None else as_integer("connectivity", connectivity, 1, 26),
        None if grid.nodata is None else as_number("nodata", grid.nodata),
        as_threads(threads),
    )


def _as_obstacles(avoid: ArrayLike, grid: GridAdapter) -> Array:
    """Nonzero cells are obstacles, unless they are NaN or masked."""
    cells, mask = grid.align("avoid", avoid)
    cells = as_cells("avoid", cells)
    if cells.dtype != bool:
        cells = (cells > 0) | (cells < 0)
    return cells if mask is None else cells & ~mask


def _as_points(name: str, points: object, grid: GridAdapter) -> Array:
    indices, mask = as_array(name, points)  # type: ignore[arg-type]
    if indices.size == 0:
        raise ValueError(f"{name}: at least one is needed")
    axis_count = grid.data.ndim
    if indices.ndim != 2 or indices.shape[1] not in (axis_count, len(grid.shape)):
        raise ValueError(
            f"{name}: each point needs {axis_count} indices; got shape {indices.shape}"
        )
    if indices.dtype.kind not in "iuf" or mask is not None:
        raise TypeError(f"{name}: indices must be unmasked integers; got {indices.dtype}")
    if indices.dtype.kind == "f":
        indices = indices.astype(np.float64)
        if not np.all((indices == np.floor(indices)) & (np.abs(indices) < MAX_INT64)):
            raise ValueError(f"{name}: indices must be whole numbers")
    return as_cells(name, grid.as_points(name, indices.astype(np.int64, copy=False)))


def _as_band_ends(band: Sequence[Number]) -> tuple[float, float]:
    try:
        low, high = (band.low, band.high) if isinstance(band, Band) else band
    except (TypeError, ValueError):
        raise TypeError("band: must be a Band or a (low, high) pair") from None
    return as_number("band", low), as_number("band", high)
