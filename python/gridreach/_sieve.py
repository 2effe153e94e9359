"""Removing regions and filling holes."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._adapter import GridAdapter, GridResult
from gridreach._arguments import Array, Number, as_integer, is_borrowable
from gridreach._measure import as_intensity
from gridreach._region_arguments import (
    Class,
    RegionArguments,
    RegionKeywords,
    as_range,
    expand_signature,
)
from gridreach._spacing import Spacing

Where: TypeAlias = Mapping[str, tuple[Number | None, Number | None]]
NamedRange: TypeAlias = tuple[str, float | None, float | None]
Fill: TypeAlias = Class | Literal["neighbor"] | None


@expand_signature
def sieve(
    grid: ArrayLike,
    min_size: int = 0,
    *,
    largest: int | None = None,
    per_class: bool = False,
    where: Where | None = None,
    clear_border: bool = False,
    seeds: ArrayLike | None = None,
    fill: Fill = None,
    spacing: Spacing | None = None,
    intensity: ArrayLike | None = None,
    out: Array | None = None,
    **options: Unpack[RegionKeywords],
) -> GridResult:
    """Remove the regions that fail any of the given criteria.

    Removed regions become background. If there is no background, each takes the least value that
    its largest kept neighbor has on their shared border. A diagonal neighbor within the
    connectivity serves if no face neighbor is kept, and otherwise the nearest kept region does.

    Parameters
    ----------
    grid, **options
        As for `count`. Each index of the `batch_axes` is sieved separately.
    min_size : int
        Regions with fewer cells are removed. For a size in other units, use `where`.
    largest : int, optional
        Of the regions that meet the other criteria, keep this many with the most cells. Ties go to
        the lowest label. Like `clear_border` and `seeds`, it needs a background or a `fill`.
    per_class : bool
        Apply `largest` to each class separately.
    where : mapping, optional
        Inclusive ranges of properties of `measure`, such as ``{"area": (1e4, None)}``.
    clear_border : bool
        Remove the regions that touch an edge of the grid.
    seeds : array_like, optional
        Keep only the regions that contain one of these points, given as rows of indices, or a
        nonzero cell of this mask in the grid's shape.
    fill : value or "neighbor", optional
        What removed cells become instead. "neighbor" uses neighbors despite a background.
    spacing, intensity
        For `where`, as in `measure`.
    out : ndarray, optional
        Receives the result. It has the result's shape and type, and may be the grid itself.

    Returns
    -------
    ndarray
        `out`, or a new array of the grid's shape, type and memory order. With `value_range` it is
        the boolean mask. A masked array keeps its mask, and a DataArray its coordinates.

    Examples
    --------
    >>> grid = [[1, 1, 1, 2],
    ...         [1, 5, 1, 2]]
    >>> gridreach.sieve(grid, 2)
    array([[1, 1, 1, 2],
           [1, 1, 1, 2]])
    >>> gridreach.sieve(grid, largest=1, background=0)
    array([[1, 1, 1, 0],
           [1, 0, 1, 0]])
    >>> gridreach.sieve(grid, seeds=[(0, 3)], fill=9)
    array([[9, 9, 9, 2],
           [9, 9, 9, 2]])
    """
    arguments = RegionArguments(grid, options, spacing=spacing, fill=get_fill_value(fill))
    adapter = arguments.grid
    seed_points, seed_mask = None, None
    if seeds is not None and is_seed_mask(seeds, adapter):
        data, is_missing = adapter.align("seeds", seeds)
        seed_mask = as_seed_mask(data if is_missing is None else np.ma.array(data, mask=is_missing))
    elif seeds is not None:
        seed_points = as_seed_points(seeds, adapter)
    rule = _core.SieveOptions(
        **as_criteria(min_size, largest, per_class, clear_border, fill),
        fill=arguments.fill,
        seed_points=seed_points,
        seed_mask=seed_mask,
        where=as_property_ranges(where, spacing, intensity, adapter),
        spacing=adapter.spacing,
        intensity=as_intensity(intensity, adapter),
    )
    return replace_regions(arguments, rule, options, out)


@expand_signature
def fill_holes(
    grid: ArrayLike,
    *,
    max_size: int | None = None,
    out: Array | None = None,
    **options: Unpack[RegionKeywords],
) -> GridResult:
    """Fill the holes of a mask, or of each id of a label image.

    A hole is a region of background that touches neither an edge of the grid nor a missing cell,
    and whose neighbors are all of one class. It takes the least value on its border.

    Parameters
    ----------
    grid, **options
        As for `count`, without `tolerance`. The `background` is 0 by default, and `connectivity`
        is that of the background, as in `scipy.ndimage.binary_fill_holes`.
    max_size : int, optional
        Holes with more cells are not filled. Required if every axis is periodic.
    out : ndarray, optional
        As for `sieve`.

    Returns
    -------
    ndarray
        As for `sieve`.

    Examples
    --------
    >>> gridreach.fill_holes([[0, 7, 7, 7, 3],
    ...                       [7, 0, 7, 0, 3],
    ...                       [7, 7, 7, 3, 3]])
    array([[0, 7, 7, 7, 3],
           [7, 7, 7, 0, 3],
           [7, 7, 7, 3, 3]])
    """
    arguments = RegionArguments(grid, options)
    if arguments.palette and options.get("background") is None:
        if arguments.grid.data.dtype.kind in "SU":
            raise ValueError("background: is required to fill the holes in a grid of text")
        arguments = RegionArguments(grid, {**options, "background": 0})
    return replace_regions(arguments, make_hole_options(max_size), options, out)


def make_hole_options(max_size: int | None) -> _core.FillHolesOptions:
    """Return the extension's options for `fill_holes`."""
    return _core.FillHolesOptions(None if max_size is None else as_integer("max_size", max_size))


def is_neighbor_fill(fill: Fill) -> bool:
    """Return whether `fill` is the keyword "neighbor" rather than a value."""
    return isinstance(fill, str) and fill == "neighbor"


def get_fill_value(fill: Fill) -> Class | None:
    """Return the cell value that `fill` gives, if any."""
    return None if is_neighbor_fill(fill) else fill


def as_criteria(
    min_size: int, largest: int | None, per_class: bool, clear_border: bool, fill: Fill
) -> dict[str, Any]:
    """Return the keywords of `_core.SieveOptions` that do not depend on the grid."""
    return {
        "min_size": as_integer("min_size", min_size),
        "largest": None if largest is None else as_integer("largest", largest),
        "per_class": bool(per_class),
        "clear_border": bool(clear_border),
        "fill_from_neighbor": is_neighbor_fill(fill),
    }


def as_property_ranges(
    where: Where | None, spacing: object, intensity: object, grid: GridAdapter
) -> list[NamedRange]:
    """Return the column name and the limits of each range."""
    if where is not None and not isinstance(where, Mapping):
        raise TypeError(f"where: must map property names to (low, high) pairs; got {where!r}")
    if not where and spacing is not None:
        raise ValueError(
            "spacing: applies only to `where`, since min_size counts cells; "
            "pass where={'area': (low, None)}"
        )
    if not where and intensity is not None:
        raise ValueError("intensity: applies only to `where`, which is not given")
    ranges = [(str(name), *as_range("where", limits)) for name, limits in (where or {}).items()]
    for name, _, _ in ranges:
        if name.startswith(("bbox-", "centroid-")) and len(grid.axes) < len(grid.shape):
            raise ValueError(f"where: {name} is ambiguous in shape {grid.shape}; squeeze the grid")
    return ranges


def is_seed_mask(seeds: Any, grid: GridAdapter) -> bool:
    """Return whether `seeds` is a mask rather than points."""
    if not hasattr(seeds, "dtype"):
        seeds = np.asarray(seeds)
    if seeds.dtype == bool or hasattr(seeds, "dims"):
        return True
    if seeds.shape != grid.shape:
        return False
    if seeds.ndim == 1 or (seeds.ndim == 2 and seeds.shape[1] == 2):
        raise ValueError(
            f"seeds: an array of shape {seeds.shape} may be points or a mask of this grid; "
            "pass a boolean mask"
        )
    return True


def as_seed_mask(seeds: Array) -> Array:
    """Return True for the nonzero cells that are neither masked nor NaN."""
    if type(seeds) is np.ndarray and seeds.dtype.char in "?B":
        return seeds
    mask: Array = np.ma.filled((seeds != 0) & (seeds == seeds), False)
    return mask


def as_seed_points(seeds: ArrayLike, grid: GridAdapter) -> list[list[int]]:
    """Return a row of indices into `grid.data` for each point."""
    points = np.asarray(seeds)
    if points.size == 0:
        return []
    if points.ndim < 2:
        points = points.reshape(-1, 1) if len(grid.shape) == 1 else points.reshape(1, -1)
    if points.ndim > 2 or points.shape[1] not in (len(grid.shape), len(grid.axes)):
        raise ValueError(
            f"seeds: must be rows of {len(grid.shape)} indices or a mask of shape {grid.shape}; "
            f"got shape {np.shape(seeds)}"
        )
    if points.dtype.kind not in "iu":
        raise TypeError(f"seeds: points must be integer indices; got {points.dtype}")
    return grid.as_points("seeds", points.astype(np.int64)).tolist()  # type: ignore[no-any-return]


def allocate_result(arguments: RegionArguments, options: RegionKeywords) -> Array:
    """Return an array for the extension's output."""
    return np.empty_like(arguments.cells, None if options.get("value_range") is None else bool)


def replace_regions(
    arguments: RegionArguments,
    rule: _core.SieveOptions | _core.FillHolesOptions,
    options: RegionKeywords,
    out: Array | None,
) -> GridResult:
    """Run the extension, directly into `out` if it can."""
    is_mask = options.get("value_range") is not None
    cells = arguments.cells
    if out is not None:
        check_out(out, arguments.grid, np.dtype(bool) if is_mask else arguments.grid.data.dtype)
        if not arguments.palette and is_borrowable(out):
            view = np.asarray(arguments.grid.align_out(out))
            is_in_place = view.__array_interface__ == cells.__array_interface__
            inputs = (arguments.mask,) if is_in_place else (arguments.mask, cells)
            if not any(it is not None and np.may_share_memory(view, it) for it in inputs):
                _core.replace_regions(cells, arguments.options, rule, view)
                return out
    replaced = allocate_result(arguments, options)
    _core.replace_regions(cells, arguments.options, rule, replaced)
    result = arguments.grid.wrap_mask(replaced) if is_mask else arguments.decode_grid(replaced)
    if out is None:
        return result
    np.asarray(out)[...] = np.asarray(result)
    return out


def check_out(out: object, grid: GridAdapter, dtype: np.dtype[Any]) -> None:
    """Raise unless `out` is a writable array with the result's shape and type."""
    if isinstance(out, np.ndarray) and grid.channel_axis is not None:
        channel_count = grid.data.shape[-1]
        if out.ndim <= grid.channel_axis or out.shape[grid.channel_axis] != channel_count:
            raise ValueError(f"out: must have {channel_count} channels; got shape {out.shape}")
        out = np.moveaxis(out, grid.channel_axis, -1)[..., 0]
    out_dtype = grid.align_out(out).dtype
    if not np.can_cast(dtype, out_dtype, "equiv") and out_dtype.kind not in "OT":
        raise TypeError(f"out: must have the type {dtype}; got {out_dtype}")
