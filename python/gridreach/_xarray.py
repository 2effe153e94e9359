"""The conventions of xarray, rioxarray and CF. xarray is imported only by the caller."""

import re
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from gridreach._arguments import Array

DataArray: TypeAlias = Any

#: Marks labels, whose 0 is background. The command writes the same item of GDAL metadata.
LABELS_ATTRIBUTE = "GRIDREACH_LABELS"
MISSING_VALUE_ATTRIBUTES = ("_FillValue", "missing_value", "fill_value", "nodata", "nodatavals")
#: The keys of an encoding that store values in another type.
PACKING_KEYS = (
    *("dtype", "rasterio_dtype", "_Unsigned", "scale_factor", "add_offset"),
    *("_FillValue", "missing_value"),
)

#: A dimension is not spatial if its name is one of these, or has one of the words below.
NON_SPATIAL_NAMES = frozenset({"c", "s", "t", "number"})
NON_SPATIAL_WORDS = frozenset({
    "time", "timepoint", "datetime", "date", "year", "season", "month", "week", "day", "dayofyear",
    "hour", "step", "frame", "band", "channel", "ch", "color", "rgb", "rgba", "wavelength",
    "variable", "series", "scene", "member", "ensemble", "realization", "scenario",
    "quantile", "batch",
})  # fmt: skip


def as_data_array(name: str, array: object) -> DataArray:
    """Return a DataArray or a Variable as a DataArray, and None for other arrays."""
    xarray = sys.modules.get("xarray")
    if xarray is None:
        return None
    if isinstance(array, xarray.Dataset):
        raise TypeError(f"{name}: must be one variable of the Dataset, one of {list(array)}")
    if isinstance(array, xarray.Variable):
        return xarray.DataArray(array)
    return array if isinstance(array, xarray.DataArray) else None


def is_spatial(grid: DataArray, dimension: Any) -> bool:
    """Return whether cells may join along a dimension, judging by its coordinate and its name."""
    name = str(dimension).lower()
    if dimension in grid.coords:
        coordinate = grid.coords[dimension]
        if coordinate.attrs.get("axis") in ("X", "Y", "Z"):
            return True
        is_time = coordinate.attrs.get("axis") == "T" or " since " in get_unit(coordinate)
        if is_time or coordinate.dtype.kind in "Mm" or hasattr(grid.indexes.get(dimension), "year"):
            return False
        if grid.ndim > 2 and coordinate.dtype.kind in "OSTU":  # Names of channels or scenarios.
            return False
        name += f" {coordinate.attrs.get('standard_name', '')}"
    words = {word.removesuffix("s") or word for word in re.findall("[a-z]+", name)}
    if words & {"x", "y", "z", "level", "row", "column", "line"}:
        return True
    if name.strip() == "c" and "r" in grid.dims:  # Rows and columns.
        return True
    return name.strip() not in NON_SPATIAL_NAMES and not any(
        {word, word + "s"} & NON_SPATIAL_WORDS for word in words
    )


def get_unit(coordinate: DataArray) -> str:
    """Return a coordinate's unit in lower case, or "" if it has none."""
    return str(coordinate.attrs.get("units", "")).strip().lower()


def get_missing_values(grid: DataArray) -> list[Any]:
    """Return the values that the attributes declare missing, in the grid's type.

    Those in the encoding are NaN already. A boolean grid has none: it inherits its attributes from
    the operand of a comparison.
    """
    if grid.dtype.kind not in "iuf":
        return []
    values = []
    for attribute in MISSING_VALUE_ATTRIBUTES:
        for declared in np.ravel(grid.attrs.get(attribute, ())):
            try:
                number = float(declared) if isinstance(declared, str) else declared
                with np.errstate(all="ignore"):
                    value = np.asarray(number).astype(grid.dtype)[()]
            except (TypeError, ValueError):
                continue
            is_cell = not np.isnan(value) if grid.dtype.kind == "f" else value == number
            if is_cell and value not in values:
                values.append(value)
    background = get_background(grid)
    return [value for value in values if value != background]


def get_background(grid: DataArray) -> int | None:
    """Return the background that the attributes declare."""
    return 0 if grid.dtype.kind in "iuf" and LABELS_ATTRIBUTE in grid.attrs else None


def is_float_sentinel(value: Any) -> bool:
    """Return whether a missing value is like -3.4028235e38, which files often store rounded."""
    return isinstance(value, np.floating) and 1e30 < abs(float(value)) < np.inf


def mask_missing(cells: Array, values: Sequence[Any]) -> Array:
    """Return `cells` as a masked array. As in GDAL, a float sentinel matches within a few ulps."""
    data, mask = np.asarray(cells), np.ma.getmaskarray(cells)
    for value in values:
        if is_float_sentinel(value):
            with np.errstate(over="ignore"):
                mask = mask | (np.abs(data - value) <= 4 * np.finfo("f4").eps * abs(value))
        else:
            mask = mask | (data == value)
    return np.ma.MaskedArray(data, mask)


def align_cells(name: str, array: DataArray, grid: DataArray, dimensions: Sequence[Any]) -> Any:
    """Return the cells of `array` in the order of the grid's `dimensions`, masked where missing."""
    shared = [dimension for dimension in dimensions if dimension in array.dims]
    if shared and all(it in shared or grid.sizes[it] == 1 for it in dimensions):
        extra = [it for it in array.dims if it not in shared and array.sizes[it] == 1]
        array = array.squeeze(extra).transpose(*shared, ...)
        for dimension in shared:
            check_coordinate(name, array, grid, dimension)
    missing = get_missing_values(array)
    if not missing:
        return array.data
    if hasattr(array.data, "map_blocks"):
        return array.data.map_blocks(mask_missing, missing, meta=np.ma.array((), array.dtype))
    return mask_missing(array.data, missing)


def check_coordinate(name: str, array: DataArray, grid: DataArray, dimension: Any) -> None:
    """Raise if two DataArrays have coordinates on a dimension that differ by half a cell."""
    if dimension not in array.coords or dimension not in grid.coords:
        return
    actual, expected = array[dimension].values, grid[dimension].values
    if actual.shape != expected.shape or len(actual) < 2 or {actual.dtype.kind} - set("iuf"):
        return
    step = np.abs(np.diff(expected.astype(float))).min()
    if np.abs(actual.astype(float) - expected).max() > step / 2:
        raise ValueError(f"{name}: coordinate {dimension!r} differs from the grid's; reindex it")


def wrap_labels(grid: DataArray, dimensions: Sequence[Any], labels: Array) -> DataArray:
    """Return labels at the grid's coordinates. Files get 0 as their nodata value."""
    result = wrap_new_variable(grid, dimensions, labels, "label")
    result.attrs.update({"_FillValue": labels.dtype.type(0), LABELS_ATTRIBUTE: 1})
    return result


def wrap_mask(grid: DataArray, dimensions: Sequence[Any], mask: Array) -> DataArray:
    """Return a boolean array at the grid's coordinates. GDAL has no boolean type."""
    result = wrap_new_variable(grid, dimensions, mask, "mask")
    result.encoding["dtype"] = "uint8"
    return result


def wrap_new_variable(
    grid: DataArray, dimensions: Sequence[Any], cells: Array, name: str
) -> DataArray:
    """Keep the grid's georeferencing, and nothing that describes its values."""
    coordinates = grid.isel({it: 0 for it in grid.dims if it not in dimensions}, drop=True).coords
    result = type(grid)(cells, coordinates, dimensions, name)
    georeferencing = ("grid_mapping", "crs", "transform", "AREA_OR_POINT")
    result.attrs = {key: grid.attrs[key] for key in georeferencing if key in grid.attrs}
    result.encoding = {key: grid.encoding[key] for key in georeferencing if key in grid.encoding}
    return result


def wrap_values(grid: DataArray, values: Array, fill: Any) -> DataArray:
    """Return new values with the grid's metadata, except for what no longer holds."""
    result = grid.copy(deep=False, data=values)
    result.attrs = {
        key: value
        for key, value in grid.attrs.items()
        if key != "actual_range" and not str(key).startswith("STATISTICS_")
    }
    stale_keys = ("source",) if can_encode(grid.encoding, fill) else ("source", *PACKING_KEYS)
    result.encoding = {key: it for key, it in grid.encoding.items() if key not in stale_keys}
    return result


def can_encode(encoding: dict[str, Any], value: Any) -> bool:
    """Return whether `value` reads back unchanged from a file with this encoding."""
    stored_type = encoding.get("rasterio_dtype", encoding.get("dtype"))
    if value is None or stored_type is None or np.dtype(stored_type).kind not in "iu":
        return True
    fill_value = encoding.get("_FillValue", encoding.get("missing_value"))
    if np.isnan(value).any():
        return fill_value is not None
    stored = (np.asarray(value) - encoding.get("add_offset", 0)) / encoding.get("scale_factor", 1)
    limits, rounded = np.iinfo(stored_type), np.round(stored)
    is_exact = (np.abs(stored - rounded) < 1e-6) & (rounded != fill_value)
    return bool(np.all(is_exact & (limits.min <= rounded) & (rounded <= limits.max)))
