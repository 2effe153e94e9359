"""Cell sizes, from the `spacing` argument or from a DataArray's coordinates."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._arguments import Number, as_array, as_cells
from gridreach._coordinates import infer_sizes
from gridreach._xarray import DataArray

Spacing: TypeAlias = Number | Iterable[ArrayLike] | Literal["auto"]


class CellSizes(_core.Spacing):
    """The extension's spacing, which can also be pickled."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return CellSizes, self._arguments


NO_SPACING = CellSizes([])


def count_sizes(spacing: Spacing | None) -> int:
    """Return the number of axes that a list gives a size for, and 0 for any other `spacing`."""
    return len(spacing) if isinstance(spacing, list) else 0


def as_spacing(spacing: Spacing | None, axis_count: int) -> CellSizes:
    """Convert one size, or for each axis a size or one for each row. The extension checks them."""
    if spacing is None:
        return NO_SPACING
    given = list(spacing) if np.iterable(spacing) else [spacing] * axis_count
    if len(given) != axis_count:
        raise ValueError(f"spacing: needs a size for each of {axis_count} axes; got {len(given)}")
    sizes = [as_cells("spacing", np.atleast_1d(as_array("spacing", size)[0])) for size in given]
    if any(size.ndim > 1 for size in sizes):
        raise ValueError("spacing: an axis takes one size, or one for each row")
    return CellSizes([size.astype(float).tolist() for size in sizes])


def orient_resolution(spacing: Spacing, grid: DataArray, dimensions: Sequence[Any]) -> Spacing:
    """Return a pair of signed steps, such as ``grid.rio.resolution()``, as sizes in axis order.

    That function lists x before y, so only the coordinates tell the order of unequal steps.
    """
    if not isinstance(spacing, list) or len(spacing) != 2:
        return spacing
    if not all(isinstance(step, int | float | np.number) for step in spacing):
        return spacing
    first, second = (float(step) for step in spacing)
    if len(dimensions) == 2 and all(it in grid.coords and grid.sizes[it] > 1 for it in dimensions):
        steps = [get_mean_step(grid[dimension]) for dimension in dimensions]
        if np.allclose([second, first], steps, rtol=1e-4, atol=0):
            return [abs(second), abs(first)]
    if second < 0 < first and not np.isclose(first, -second, rtol=1e-9, atol=0):
        raise ValueError(
            f"spacing: {(first, second)} may be (x, y) or (row, column) steps; "
            "pass positive sizes in axis order"
        )
    return [abs(first), abs(second)]


def get_mean_step(coordinate: DataArray) -> float:
    """Return the signed mean step of a coordinate with at least two values; NaN if not numeric."""
    if coordinate.dtype.kind not in "iuf":
        return np.nan
    return (float(coordinate[-1]) - float(coordinate[0])) / (len(coordinate) - 1)


def infer_spacing(keyword: str, grid: DataArray, dimensions: Sequence[Any]) -> CellSizes:
    """Return the cell sizes that the coordinates of a DataArray imply."""
    if keyword != "auto":
        raise TypeError(f"spacing: must be numbers or 'auto'; got {keyword!r}")
    if grid is None:
        raise ValueError("spacing: 'auto' needs a DataArray with coordinates")
    return CellSizes(*infer_sizes(grid, dimensions))
