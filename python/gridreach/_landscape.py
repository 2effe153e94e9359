"""Landscape metrics."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._adapter import GridAdapter
from gridreach._arguments import MAX_INT32, as_integer
from gridreach._measure import Table, as_names, decode_values
from gridreach._region_arguments import Class, RegionArguments, RegionKeywords, Same
from gridreach._spacing import Spacing

LEVELS = ("patch", "class", "landscape")


def measure_landscape(
    grid: ArrayLike,
    *,
    level: Literal["patch", "class", "landscape"] = "class",
    metrics: Iterable[str] | None = None,
    spacing: Spacing,
    connectivity: int = 8,
    nodata: Class | None = None,
    background: Class | None = None,
    same: Same = (),
    zones: ArrayLike | None = None,
    edge_depth: int = 1,
    threads: int | None = None,
) -> Table:
    """Compute FRAGSTATS' landscape metrics of a 2D map of classes.

    Parameters
    ----------
    grid, nodata, same, threads
        As for `count`. Missing cells are outside the landscape.
    level : {"class", "patch", "landscape"}
        What a row describes. A patch is a region.
    metrics : iterable of str, optional
        FRAGSTATS' names, such as ``["pland", "ed", "area_mn"]``; by default all of the level.
        ``docs/landscape.md`` lists them. Only those named cost time.
    spacing : number, sequence or "auto"
        The cell size in meters, as for `measure`. "auto" takes it from a DataArray.
    connectivity : {8, 4}
        The neighbors that join cells into patches.
    background : optional
        A value whose cells are in no patch, but count toward the landscape's area.
    zones : array_like, optional
        A grid of the same shape. Each of its values is measured as a landscape of its own, and its
        missing cells are in no zone.
    edge_depth : int
        Core cells are more than this many cells from their patch's edge.

    Returns
    -------
    dict of ndarray
        Ready for a DataFrame: ``zone`` with `zones`, ``label`` for patches, ``value`` for patches
        and classes, and then the metrics, in FRAGSTATS' units. An undefined metric is NaN.

    Examples
    --------
    >>> gridreach.measure_landscape([[4, 4, 9],
    ...                              [4, 9, 9]], spacing=100, metrics=["ca", "np", "te"])
    {'value': array([4, 9]), 'ca': array([3., 3.]), 'np': array([1, 1]), 'te': array([300., 300.])}
    """
    if level not in LEVELS:
        raise ValueError(f"level: must be 'patch', 'class' or 'landscape'; got {level!r}")
    keywords: RegionKeywords = {
        "connectivity": connectivity,
        "nodata": nodata,
        "background": background,
        "same": same,
        "threads": threads,
    }
    arguments = RegionArguments(grid, keywords, spacing=spacing)
    extras = _core.LandscapeOptions(
        arguments.grid.spacing,
        LEVELS.index(level),
        [] if metrics is None else as_names("metrics", metrics),
        as_integer("edge_depth", edge_depth, 1, MAX_INT32),
    )
    if zones is None:
        columns = _core.measure_landscape(arguments.cells, arguments.options, extras)
        return decode_values(columns, arguments)

    zone_arguments = adapt_zones(zones, arguments.grid, threads)
    values, tables = _core.measure_zones(
        arguments.cells, arguments.options, extras, zone_arguments.cells, zone_arguments.options
    )
    if not tables:
        raise ValueError("zones: every cell is missing, so there is no zone")
    row_counts = [len(next(iter(table.values()))) for table in tables]
    columns = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    zone_column = np.repeat(zone_arguments.decode(values), row_counts)
    return {"zone": zone_column, **decode_values(columns, arguments)}


def adapt_zones(zones: ArrayLike, grid: GridAdapter, threads: int | None) -> RegionArguments:
    """Return the zones on the axes of `grid`, with the missing cells that they declare."""
    data, _ = grid.align("zones", zones)
    declared = GridAdapter("zones", zones)
    if declared.mask is not None:
        data = np.ma.array(data, mask=grid.align("zones", declared.wrap_mask(declared.mask))[0])
    return RegionArguments(
        data, {"nodata": declared.nodata, "background": declared.background, "threads": threads}
    )
