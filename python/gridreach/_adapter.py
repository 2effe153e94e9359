"""The one adapter for input grids: NumPy, masked, xarray and Dask arrays.

It decides which axes are spatial, which cells are missing and how large a cell is, and it gives
results the shape and container of the input.
"""

import copy
import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core, _xarray
from gridreach._arguments import Array, as_array, as_axis, as_integer, load_array
from gridreach._spacing import (
    NO_SPACING,
    CellSizes,
    Spacing,
    as_spacing,
    count_sizes,
    infer_spacing,
    orient_resolution,
)

#: An axis number, or the name of a DataArray's dimension.
Axis: TypeAlias = int | str
#: An ndarray, a masked array or a DataArray, according to the input.
GridResult: TypeAlias = Any


class GridAdapter:
    """An input grid without its non-spatial axes of length 1, and with its channels last.

    Axis numbers, in the arguments and in the attributes, do not count the channel axis.
    """

    data: Array
    #: True where a cell is missing. A lazy grid has its mask in its chunks instead.
    mask: Array | None = None
    #: The value of missing cells: the `nodata` argument, or else the one that the input declares.
    nodata: Any = None
    #: The background that the input declares, as the output of `label` does.
    background: Any = None
    shape: tuple[int, ...]
    #: The input axis of each axis of `data`.
    axes: Sequence[int]
    #: The input axes whose indices are processed separately.
    batch_axes: Sequence[int] = ()
    channel_axis: int | None = None

    _data_array: Any = None
    _dimensions: Sequence[Any] = ()
    _spacing: Spacing | None = None

    def __init__(
        self,
        name: str,
        grid: ArrayLike,
        *,
        connectivity: int = 1,
        nodata: Any = None,
        spacing: Spacing | None = None,
        channel_axis: Axis | None = None,
        batch_axes: Axis | Iterable[Axis] = (),
        is_lazy: bool = False,
        is_chunk: bool = False,
    ) -> None:
        """`name` starts error messages.

        With `is_lazy`, `data` is a Dask array. With `is_chunk`, it keeps its axes of length 1.
        """
        self.nodata = nodata
        if spacing is not None:
            is_sequence = np.iterable(spacing) and not isinstance(spacing, str)
            self._spacing = list(spacing) if is_sequence else spacing  # type: ignore[arg-type]
        if type(grid) is np.ndarray and grid.dtype.kind not in "OT":
            self._source: Any = grid
            self.data = grid
        else:
            self._load(name, grid, is_lazy)
        self.shape = shape = self.data.shape
        if channel_axis is not None:
            self._move_channels_last(channel_axis)
            shape = self.shape
        self.axes = range(len(shape))
        is_plain = self._data_array is None and type(batch_axes) is tuple and not batch_axes
        if is_plain and (0 < len(shape) < 3 or (len(shape) == 3 and 1 not in shape)):
            return
        self.batch_axes = self.get_axes("batch_axes", batch_axes)
        if not is_chunk:
            self._select_axes(name, connectivity)

    def _load(self, name: str, grid: Any, is_lazy: bool) -> None:
        if isinstance(grid, str | os.PathLike):
            raise TypeError(f"{name}: must be an array, not the path {str(grid)!r}; read it first")
        cells, grid = grid, _xarray.as_data_array(name, grid)
        if grid is not None:
            self._data_array, self._dimensions, cells = grid, grid.dims, grid.data
        if is_lazy:
            from gridreach.dask._input import as_chunked

            self._source = self.data = as_chunked(name, cells)  # type: ignore[assignment]
        else:
            self._source = load_array(name, cells)
            self.data, self.mask = as_array(name, self._source)
        if self._data_array is None:
            return
        self.background = _xarray.get_background(grid)
        missing = _xarray.get_missing_values(grid)
        if self.nodata is None and missing and not _xarray.is_float_sentinel(missing[0]):
            self.nodata = missing.pop(0)
        if missing and is_lazy:
            self.data = self._source.map_blocks(
                _xarray.mask_missing, missing, meta=np.ma.array((), grid.dtype)
            )
        elif missing:
            self.mask = np.ma.getmaskarray(_xarray.mask_missing(self._source, missing))

    def _move_channels_last(self, channel_axis: Axis) -> None:
        """A cell is missing if any of its channels is."""
        axis = self.channel_axis = self.get_axis("channel_axis", channel_axis)
        if self.shape[axis] == 0:
            raise ValueError("channel_axis: must have at least one channel")
        self.data = np.moveaxis(self.data, axis, -1)
        if hasattr(self.data, "rechunk"):
            self.data = self.data.rechunk({self.data.ndim - 1: -1})
        self.shape = self.data.shape[:-1]
        self._dimensions = [*self._dimensions[:axis], *self._dimensions[axis + 1 :]]
        if self.mask is not None:
            self.mask = np.asarray(self.mask.any(axis=axis))

    def _select_axes(self, name: str, connectivity: int) -> None:
        candidates = [
            axis
            for axis in self.axes
            if axis not in self.batch_axes and self._may_be_spatial(name, axis)
        ]
        size_count = count_sizes(self._spacing)
        first, count = _core.find_spatial_axes(
            [self.shape[axis] for axis in candidates],
            as_integer("connectivity", connectivity, 1, 26),
            min(size_count, 3),
        )
        if not 1 <= count <= 3:
            hint = "; name the others in batch_axes or channel_axis" if count else ""
            raise ValueError(
                f"{name}: must have 1, 2 or 3 spatial axes; got {count} in shape {self.shape}{hint}"
            )
        if size_count == len(candidates):
            self._spacing = self._spacing[first : first + count]  # type: ignore[index]
        self.axes = sorted([*candidates[first : first + count], *self.batch_axes])
        self.data = self._drop_axes(self.data)
        self.mask = None if self.mask is None else self._drop_axes(self.mask)

    def _may_be_spatial(self, name: str, axis: int) -> bool:
        """Raise for a dimension that is not spatial and has several indices."""
        if not self._dimensions or _xarray.is_spatial(self._data_array, self._dimensions[axis]):
            return True
        if self.shape[axis] == 1:
            return False
        dimension = self._dimensions[axis]
        raise ValueError(
            f"{name}: dimension {dimension!r} of {dict(self._data_array.sizes)} is not spatial; "
            f"select one index with isel, pass batch_axes={dimension!r} or "
            f"channel_axis={dimension!r}, or pass np.asarray({name}) to join cells along it"
        )

    def get_axis(self, name: str, axis: object) -> int:
        """Return the input axis that the argument `name` gives by number or by dimension name."""
        if not isinstance(axis, str) or not self._dimensions:
            return as_axis(name, axis, len(self.shape))
        if axis not in self._dimensions:
            raise ValueError(f"{name}: must be one of {tuple(self._dimensions)}; got {axis!r}")
        return self._dimensions.index(axis)

    def get_axes(self, name: str, axes: Axis | Iterable[Axis]) -> list[int]:
        """As `get_axis`, for one axis or several. The result is sorted and has no duplicates."""
        listed = axes if np.iterable(axes) and not isinstance(axes, str) else [axes]
        return sorted({self.get_axis(name, axis) for axis in listed})

    @property
    def spatial_axes(self) -> list[int]:
        """The input axes along which cells join."""
        return [axis for axis in self.axes if axis not in self.batch_axes]

    @property
    def batch_names(self) -> list[str]:
        """The name of each batch axis's column of indices: its dimension's, or ``batch-N``."""
        names = self._dimensions
        return [str(names[axis]) if names else f"batch-{axis}" for axis in self.batch_axes]

    @property
    def spacing(self) -> CellSizes:
        """The `spacing` argument for the extension, with "auto" resolved."""
        spacing = self._spacing
        if spacing is None:
            return NO_SPACING
        axes = self.spatial_axes
        dimensions = [self._dimensions[axis] for axis in axes] if self._dimensions else []
        if isinstance(spacing, str):
            return infer_spacing(spacing, self._data_array, dimensions)
        return as_spacing(orient_resolution(spacing, self._data_array, dimensions), len(axes))

    def _drop_axes(self, array: Array) -> Array:
        if len(self.axes) == len(self.shape):
            return array
        return array[tuple(slice(None) if i in self.axes else 0 for i in range(len(self.shape)))]

    def _restore_axes(self, array: Array) -> Array:
        if len(self.axes) == len(self.shape):
            return array
        return array[tuple(slice(None) if i in self.axes else None for i in range(len(self.shape)))]

    def adapt_slab(self, slab: ArrayLike) -> "GridAdapter":
        """Return the adapter of a slab of this grid, which has the same spatial axes."""
        adapter = copy.copy(self)
        data, mask = as_array("slab", self.unwrap_cells("slab", slab))
        adapter.shape = data.shape
        adapter.data = adapter._drop_axes(data)
        adapter.mask = None if mask is None else adapter._drop_axes(mask)
        return adapter

    def align(
        self, name: str, array: ArrayLike, *, channels: bool = False
    ) -> tuple[Array, Array | None]:
        """Return the data and mask of an array that has a value for each cell, with `data`'s axes.

        With `channels`, it may have one more axis, which comes last.
        """
        data, mask = as_array(name, self.unwrap_cells(name, array))
        data = self.align_axes(name, data, channels=channels)
        return data, None if mask is None else self.align_axes(name, mask, channels=channels)

    def unwrap_cells(self, name: str, array: Any) -> Any:
        """Return a DataArray's masked cells in the grid's dimension order; others unchanged."""
        if (data_array := _xarray.as_data_array(name, array)) is None:
            return array
        return _xarray.align_cells(name, data_array, self._data_array, self._dimensions)

    def align_axes(self, name: str, array: Any, *, channels: bool = False) -> Any:
        """Return a view with `data`'s axes of an array in the input's shape or in `data`'s."""
        extra_counts = (0, 1) if channels else (0,)
        shapes = [array.shape[: array.ndim - count] for count in extra_counts]
        if self.shape in shapes:
            return self._drop_axes(array)
        if self.data.shape[: len(self.axes)] in shapes:
            return array
        raise ValueError(f"{name}: must have the shape {self.shape}; got {array.shape}")

    def align_out(self, out: object) -> Array:
        """Return a view with `data`'s axes of `out`, a writable array in the input's shape."""
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out: must be a NumPy array; got {type(out).__name__}")
        if out.shape != self.shape:
            raise ValueError(f"out: must have the shape {self.shape}; got {out.shape}")
        if not out.flags.writeable:
            raise ValueError("out: is read-only")
        return self._drop_axes(out)

    def as_points(self, name: str, points: Array) -> Array:
        """Return rows of indices into `data`, given rows of indices into the input or `data`."""
        if points.shape[-1] != len(self.shape) or len(self.axes) == len(self.shape):
            return points
        if np.delete(points, self.axes, axis=-1).any():
            raise ValueError(f"{name}: a point lies outside the shape {self.shape}")
        return points[..., list(self.axes)]

    def restore_points(self, points: Array) -> Array:
        """Return rows of indices into the input, given rows of indices into `data`."""
        if len(self.axes) == len(self.shape):
            return points
        restored = np.zeros((*points.shape[:-1], len(self.shape)), points.dtype)
        restored[..., list(self.axes)] = points
        return restored

    def restore_columns(self, table: dict[str, Any]) -> dict[str, Any]:
        """Return a table with ``bbox`` and ``centroid`` columns for each axis but the batch axes.

        The extension's ``batch-0``, ``batch-1`` and so on get the names in `batch_names`.
        """
        if len(self.axes) == len(self.shape) and not self.batch_axes:
            return table
        spatial = self.spatial_axes
        axes = [axis for axis in range(len(self.shape)) if axis not in self.batch_axes]
        restored = {}
        for name, column in table.items():
            prefix, _, index = name.partition("-")
            if prefix == "batch":
                restored[self.batch_names[int(index)]] = column
            elif prefix not in ("bbox", "centroid"):
                restored[name] = column
            elif index == "0":
                # The value on a dropped axis is 0, or 1 for the upper half of a bounding box.
                for half in range(2 if prefix == "bbox" else 1):
                    for position, axis in enumerate(axes, half * len(axes)):
                        restored[f"{prefix}-{position}"] = (
                            table[f"{prefix}-{half * len(spatial) + spatial.index(axis)}"]
                            if axis in spatial
                            else column * 0 + half
                        )
        return restored

    def wrap_labels(self, labels: Any) -> GridResult:
        """Return labels in the input's shape; as a DataArray if the input is one."""
        labels = self._restore_axes(labels)
        if self._data_array is None:
            return labels
        return _xarray.wrap_labels(self._data_array, self._dimensions, labels)

    def wrap_mask(self, mask: Array) -> GridResult:
        """Return a boolean result in the input's shape; as a DataArray if the input is one."""
        mask = self._restore_axes(mask)
        if self._data_array is None:
            return mask
        return _xarray.wrap_mask(self._data_array, self._dimensions, mask)

    def wrap_values(self, values: Any, fill: Any = None) -> GridResult:
        """Return a modified copy of `data` in the input's shape, type and container.

        `fill` is the one value that it may have and the input may lack.
        """
        values = self._restore_axes(values)
        if self.channel_axis is not None:
            values = np.moveaxis(values, -1, self.channel_axis)
        if isinstance(self._source, np.ndarray):
            values = restore_missing_cells(values, self._source)
        if self._data_array is None:
            return values
        return _xarray.wrap_values(self._data_array, values, fill)

    @property
    def has_variable_width(self) -> bool:
        """Whether the input's type holds text of any length."""
        return self._source.dtype.kind in "OT" and self.data.dtype.kind == "U"


def restore_missing_cells(values: Array, source: Array) -> Array:
    """Return `values` with the mask of `source`, or with its type and missing objects."""
    if source.dtype.kind in "OT":
        mask = as_array("grid", source)[1]
        if values.dtype.kind != "U":
            return values if mask is None else np.ma.MaskedArray(values, mask)
        values = values.astype(source.dtype)
        if mask is not None:
            values[mask] = np.asarray(source)[mask]
    if hasattr(source, "mask") and isinstance(source, np.ma.MaskedArray):
        return np.ma.MaskedArray(values, np.ma.getmask(source).copy(), fill_value=source.fill_value)
    return values
