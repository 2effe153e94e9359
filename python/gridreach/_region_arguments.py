"""The keywords that all region functions share, validated and converted for the extension."""

import inspect
import math
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._adapter import Axis, GridAdapter, GridResult
from gridreach._arguments import (
    Array,
    Number,
    as_cells,
    as_integer,
    as_number,
    as_threads,
    is_borrowable,
)
from gridreach._palette import Palette
from gridreach._spacing import Spacing

#: A cell's value: a number, a color or text.
Class: TypeAlias = ArrayLike
Same: TypeAlias = Iterable[Iterable[Class]]
Wrap: TypeAlias = bool | Axis | Iterable[bool] | Iterable[Axis]
Function = TypeVar("Function", bound=Callable[..., Any])

#: Below this many float16 cells, widening them is faster than building a palette.
MIN_FLOAT16_PALETTE_CELLS = 2**15


class RegionKeywords(TypedDict, total=False):
    """Which cells join. `gridreach.count` documents each keyword."""

    connectivity: int
    background: Class | None
    nodata: Class | None
    same: Same
    tolerance: Number
    wrap: Wrap
    channel_axis: Axis | None
    threads: int | None
    by: Literal["region", "value"]
    value_range: tuple[Number | None, Number | None] | None
    batch_axes: Axis | Iterable[Axis]


DEFAULTS: RegionKeywords = {
    "connectivity": 1,
    "background": None,
    "nodata": None,
    "same": (),
    "tolerance": 0,
    "wrap": False,
    "channel_axis": None,
    "threads": None,
    "by": "region",
    "value_range": None,
    "batch_axes": (),
}
#: The extension takes Python numbers for these as they are, and checks them.
PLAIN_KEYWORDS = frozenset({"connectivity", "background", "nodata", "threads"})


def expand_signature(function: Function) -> Function:
    """Make `help` and completion list the region keywords in place of ``**options``."""
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    parameters += [
        inspect.Parameter(name, options.KEYWORD_ONLY, default=default)
        for name, default in DEFAULTS.items()
        if name not in signature.parameters
    ]
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function


def adapt_grid(
    grid: ArrayLike,
    keywords: RegionKeywords,
    spacing: Spacing | None,
    *,
    is_lazy: bool = False,
    is_chunk: bool = False,
) -> tuple[GridAdapter, RegionKeywords]:
    """Return the adapter of a grid, and every keyword's value for the adapter's `data`."""
    options = DEFAULTS | keywords
    if len(options) != len(DEFAULTS):
        name = min(keywords.keys() - DEFAULTS.keys())
        raise TypeError(f"{name}: is not a keyword of this function")
    adapter = GridAdapter(
        "grid",
        grid,
        connectivity=options["connectivity"],
        nodata=options["nodata"],
        spacing=spacing,
        channel_axis=options["channel_axis"],
        batch_axes=options["batch_axes"],
        is_lazy=is_lazy,
        is_chunk=is_chunk,
    )
    # A declared missing value that the caller names as the background is background.
    background: Any = options["background"]
    if adapter.nodata is not options["nodata"] and not np.array_equal(adapter.nodata, background):
        options["nodata"] = adapter.nodata
    options["wrap"] = () if options["wrap"] is False else as_wrap(options["wrap"], adapter)
    options["batch_axes"] = tuple(map(adapter.axes.index, adapter.batch_axes))
    if adapter.channel_axis is not None:
        options["channel_axis"] = -1
    if adapter.background is not None and options["value_range"] is None:
        if options["background"] is None:
            options["background"] = adapter.background
        elif options["nodata"] is None and np.any(options["background"] != adapter.background):
            options["nodata"] = adapter.background
    return adapter, options


class RegionArguments:
    """The `cells` and `options` that the extension takes, and the inverse of their conversion."""

    __slots__ = ("_given_fill", "cells", "fill", "grid", "mask", "options", "palette")

    def __init__(
        self,
        grid: ArrayLike,
        keywords: RegionKeywords,
        *,
        spacing: Spacing | None = None,
        fill: Class | None = None,
        is_chunk: bool = False,
    ) -> None:
        """With `is_chunk`, the grid is part of a larger one, and keeps its axes of length 1."""
        self.palette: Palette | None = None
        self.mask: Array | None = None
        self.fill: float | None = None
        self._given_fill = fill
        is_plain = type(grid) is np.ndarray and 0 < grid.ndim < 3 and is_borrowable(grid)
        if is_plain and fill is None and PLAIN_KEYWORDS.issuperset(keywords):
            # Skipping the conversions saves a fifth of the time on a grid of 64 x 64.
            try:
                self.options = _core.RegionOptions(**keywords)  # type: ignore[arg-type,misc]
            except TypeError:
                pass
            else:
                self.grid = GridAdapter("grid", grid, spacing=spacing)
                self.cells: Array = self.grid.data
                return
        self._convert(*adapt_grid(grid, keywords, spacing, is_chunk=is_chunk), fill)

    def _convert(self, grid: GridAdapter, options: RegionKeywords, fill: Class | None) -> None:
        self.grid, data, self.mask = grid, grid.data, grid.mask
        tolerance = as_number("tolerance", options["tolerance"])
        value_range = options["value_range"]
        code = data.dtype.char
        read = as_float16 if code == "e" else as_number
        needs_numbers = tolerance or value_range is not None
        prefers_palette = code == "g" or (code == "e" and data.size >= MIN_FLOAT16_PALETTE_CELLS)
        needs_palette = options["channel_axis"] is not None or code in "FDGSU"
        if needs_palette and needs_numbers:
            name = "tolerance" if tolerance else "value_range"
            raise ValueError(f"{name}: needs a grid of real numbers, with no channel_axis")
        background: Any = options["background"]
        nodata: Any = options["nodata"]
        if needs_palette or (prefers_palette and not needs_numbers):
            background, nodata, same = self._use_palette(background, nodata, options["same"], fill)
        else:
            self.cells = as_cells("grid", data)
            background = None if background is None else read("background", background)
            nodata = None if nodata is None else read("nodata", nodata)
            same = as_groups(options["same"], read)
            self.fill = None if fill is None else read("fill", fill)
            if code == "e" and self.fill and 65504 < abs(self.fill) < math.inf:
                raise ValueError(f"fill: a float16 cell cannot hold {fill!r}")
        if options["by"] not in ("region", "value"):
            raise ValueError(f"by: must be 'region' or 'value'; got {options['by']!r}")
        self.options = _core.RegionOptions(
            connectivity=as_integer("connectivity", options["connectivity"], 1, 26),
            background=background,
            nodata=nodata,
            same=same,
            tolerance=tolerance,
            wrap=options["wrap"],  # type: ignore[arg-type]
            mask=self.mask,
            threads=as_threads(options["threads"]),
            by_value=options["by"] == "value",
            value_range=None if value_range is None else as_range("value_range", value_range, read),
            batch_axes=options["batch_axes"],  # type: ignore[arg-type]
        )

    def _use_palette(
        self, background: Any, nodata: Any, same: Same, fill: Any
    ) -> tuple[int | None, int | None, list[list[int]]]:
        """Index the grid, and return the palette indices of `background`, `nodata` and `same`."""
        grid = self.grid
        if grid.has_variable_width and isinstance(fill, str):
            grid.data = grid.data.astype(np.result_type(grid.data, np.str_(fill)), copy=False)
        palette = self.palette = Palette(grid.data, grid.channel_axis is not None)
        if background is None and palette.dtype == bool:
            background = False
        given = {"background": background, "nodata": nodata, "fill": fill}
        named = {name: palette.read(name, it) for name, it in given.items() if it is not None}
        if fill is not None and named["fill"] is None:
            raise ValueError(f"fill: a cell of {palette.dtype} cannot hold {fill!r}")
        is_letter_grid = palette.dtype.kind in "SU" and palette.max_length == 1
        groups = as_groups(same, lambda *it: palette.read(*it, broadcast=False), is_letter_grid)
        palette.include([*named.values(), *(value for group in groups for value in group)])
        indices = {name: palette.get_index(it) for name, it in named.items() if it is not None}
        self.cells, self.fill = palette.classes, indices.get("fill")
        if palette.is_nan is not None:
            self.mask = palette.is_nan if self.mask is None else palette.is_nan | self.mask
        classes = [[palette.get_index(it) for it in group if it is not None] for group in groups]
        return indices.get("background"), indices.get("nodata"), classes

    def decode(self, values: Array) -> Array:
        """Return a row of the extension's values in the grid's type, in native byte order."""
        if self.palette:
            return self.palette.decode(values)
        return values.astype(self.grid.data.dtype.newbyteorder("="), copy=False)

    def decode_grid(self, cells: Array) -> GridResult:
        """Return a modified copy of `cells` in the input's type, shape and container."""
        values = cells
        if self.palette:
            is_changed = cells != self.cells
            values = self.grid.data.copy(order="K")
            values[is_changed] = self.decode(cells[is_changed])
        values = values.astype(self.grid.data.dtype, copy=False)
        return self.grid.wrap_values(values, self._given_fill)


def as_float16(name: str, number: object) -> float:
    """Return the float16 nearest to a number, which a widened float16 cell can equal."""
    value = as_number(name, number)
    return float(np.float16(value)) if abs(value) < 65520 else value


def as_range(
    name: str, limits: Any, read: Callable[[str, Any], float] = as_number
) -> tuple[float | None, float | None]:
    """Return a (low, high) pair in which either limit may be None."""
    try:
        low, high = limits
    except (TypeError, ValueError):
        raise TypeError(f"{name}: must be a (low, high) pair; got {limits!r}") from None
    return None if low is None else read(name, low), None if high is None else read(name, high)


def as_groups(
    same: Same, read: Callable[[str, Any], Any], is_letter_grid: bool = False
) -> list[list[Any]]:
    """Return the groups of `same` with each value read. In a letter grid, "RG" is a group."""
    if type(same) is tuple and not same:
        return []

    def is_group(group: Any) -> bool:
        if isinstance(group, str | bytes):
            return is_letter_grid and len(group) > 1
        return np.iterable(group)

    groups = list(same) if np.iterable(same) else None
    if groups is None or not all(map(is_group, groups)):
        raise TypeError(f"same: must list groups of values, such as [(41, 42, 43)]; got {same!r}")
    decoded = (group.decode() if isinstance(group, bytes) else group for group in groups)
    return [[read("same", value) for value in group] for group in decoded]


def as_wrap(wrap: Wrap, grid: GridAdapter) -> list[int]:
    """Return the periodic axes of `grid.data`, given one flag, a flag for each axis, or axes."""
    items: list[Any] = list(wrap) if np.iterable(wrap) and not isinstance(wrap, str) else [wrap]
    is_flag = [isinstance(item, bool | np.bool_) for item in items]
    if isinstance(wrap, bool | np.bool_):
        axes = grid.spatial_axes if wrap else []
    elif not any(is_flag):
        axes = grid.get_axes("wrap", items)
    elif all(is_flag) and len(items) in (len(grid.shape), len(grid.spatial_axes)):
        flagged = range(len(items)) if len(items) == len(grid.shape) else grid.spatial_axes
        axes = [axis for axis, flag in zip(flagged, items, strict=True) if flag]
    else:
        raise ValueError(f"wrap: needs axis numbers or {len(grid.shape)} booleans; got {wrap!r}")
    return [grid.axes.index(axis) for axis in axes if axis in grid.axes]
