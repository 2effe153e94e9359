"""Tables of regions."""

from collections.abc import Iterable
from typing import TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._adapter import GridAdapter
from gridreach._arguments import Array, as_cells
from gridreach._region_arguments import RegionArguments, RegionKeywords, expand_signature
from gridreach._spacing import Spacing

Table: TypeAlias = dict[str, Array]


@expand_signature
def measure(
    grid: ArrayLike,
    *,
    properties: Iterable[str] | None = None,
    spacing: Spacing | None = None,
    intensity: ArrayLike | None = None,
    **options: Unpack[RegionKeywords],
) -> Table:
    """Measure every region, with no label image.

    Parameters
    ----------
    grid, **options
        As for `count`.
    properties : iterable of str, optional
        The properties to compute, in the order of their columns, such as ``["label", "area",
        "solidity"]``. ``docs/properties.md`` lists them. Only those named cost time.
    spacing : number, sequence or "auto", optional
        A cell's size, or its size on each axis. An axis may have one size for each row, as in
        geographic coordinates.
    intensity : array_like, optional
        Real numbers in the grid's shape, optionally with a last axis of channels, which gives a
        column for each: ``mean-0``, ``mean-1``. Its masked and NaN cells are left out.

    Returns
    -------
    dict of ndarray
        A row for each region, ready for a DataFrame. Without `properties`:

        - ``label``, as `label` numbers them.
        - ``value``: the class, or the least value with `same` or `tolerance`. With
          `channel_axis` it is ``value-0``, ``value-1`` and so on.
        - ``size`` in cells, and ``perimeter`` in cell faces, the grid's edge included.
        - ``bbox-0``...: the least index on each axis, then the greatest plus one.
        - ``centroid-0``...: the mean index on each axis.
        - With `spacing`: ``area`` and ``edge_length`` (volume and surface in 3D).
        - With `intensity`: ``min``, ``mean`` and ``max``.

    Examples
    --------
    >>> table = gridreach.measure([[4, 4, 9],
    ...                            [4, 9, 9]], spacing=30)
    >>> table["value"], table["size"], table["perimeter"]
    (array([4, 9]), array([3, 3]), array([8, 8]))
    >>> table["area"]
    array([2700., 2700.])
    >>> gridreach.measure([[4, 4, 9],
    ...                    [4, 9, 9]], properties=["value", "extent"])
    {'value': array([4, 9]), 'extent': array([0.75, 0.75])}
    """
    arguments = RegionArguments(grid, options, spacing=spacing)
    cell_sizes = arguments.grid.spacing
    names = select_properties(properties, cell_sizes, intensity is not None)
    values = as_intensity(intensity, arguments.grid)
    columns = _core.measure(arguments.cells, arguments.options, cell_sizes, values, names)
    return arguments.grid.restore_columns(decode_values(columns, arguments))


def select_properties(
    properties: Iterable[str] | None, spacing: _core.Spacing, has_intensity: bool
) -> list[str]:
    """Return the names in `properties`, or the default ones. The extension checks each name."""
    if properties is None:
        return _core.get_default_properties(bool(spacing), has_intensity)
    return as_names("properties", properties)


def as_names(parameter: str, given: Iterable[str]) -> list[str]:
    """Return a nonempty list of column names."""
    names = list(given) if np.iterable(given) and not isinstance(given, str) else []
    if not names or not all(isinstance(name, str) for name in names):
        error = ValueError if isinstance(given, list | tuple) and not names else TypeError
        raise error(f"{parameter}: must list one or more names, such as ['area']; got {given!r}")
    return names


def decode_values(columns: Table, arguments: RegionArguments) -> Table:
    """Return the extension's table with the values in the grid's own type."""
    table = {}
    for name, column in columns.items():
        if name != "value" or column.dtype != arguments.cells.dtype:  # `value_range` gives bool.
            table[name] = column
        elif (values := arguments.decode(column)).ndim == 1:
            table[name] = values
        else:
            table.update({f"value-{i}": channel for i, channel in enumerate(values.T)})
    return table


def as_intensity(intensity: ArrayLike | None, grid: GridAdapter) -> Array | None:
    """Return an intensity grid for the extension, with NaN in its masked cells."""
    if intensity is None:
        return None
    data, mask = grid.align("intensity", intensity, channels=True)
    cells = as_cells("intensity", data.astype(float) if data.dtype.char == "g" else data)
    return cells if mask is None else np.where(mask, np.nan, cells)
