"""Cell sizes from a DataArray's coordinates: the meaning of ``spacing="auto"``."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from gridreach import _core
from gridreach._arguments import Array
from gridreach._xarray import DataArray, get_unit

Unproject: TypeAlias = Callable[[float, float], Sequence[float]]

WGS84_RADII = (6378137.0, 6356752.314245179)
#: Evenly spaced coordinates lie within this many cells of a line. Gaussian latitudes do.
MAX_DEVIATION = 0.05
METERS_PER_UNIT = {
    **dict.fromkeys(("m", "meter", "metre"), 1.0),
    **dict.fromkeys(("km", "kilometer", "kilometre"), 1000.0),
    **dict.fromkeys(("cm", "centimeter", "centimetre"), 0.01),
    **dict.fromkeys(("mm", "millimeter", "millimetre"), 0.001),
    **dict.fromkeys(("um", "µm", "μm", "micron", "micrometer", "micrometre"), 1e-06),
    **dict.fromkeys(("nm", "nanometer", "nanometre"), 1e-09),
    **dict.fromkeys(("ft", "foot", "feet"), 0.3048),
}
#: For x and y: the names of a projected coordinate, and of a geographic one.
PROJECTED_NAMES = [{axis, f"{axis}c", f"projection_{axis}_coordinate"} for axis in "xy"]
GEOGRAPHIC_NAMES = [
    {"lon", "long", "longitude", "grid_longitude", "degrees_east", "degree_east", "degrees_e"},
    {"lat", "latitude", "grid_latitude", "degrees_north", "degree_north", "degrees_n"},
]


def infer_sizes(grid: DataArray, dimensions: Sequence[Any]) -> tuple[Any, ...]:
    """Return the arguments of the `Spacing` of a grid's spatial dimensions.

    Sizes are in meters for a grid with a CRS or with longitude and latitude, and otherwise in the
    coordinates' unit.
    """
    x, y = (find_coordinate(grid, dimensions, index) for index in (0, 1))
    crs = find_crs(grid)
    is_angular = [
        it is not None and has_name(it, GEOGRAPHIC_NAMES[i]) for i, it in enumerate((x, y))
    ]
    if crs is None and not any(is_angular):
        return (infer_axis_sizes(grid, dimensions),)
    plane = [it for it in dimensions if any(c is not None and it in c.dims for c in (x, y))]
    if x is None or y is None or len(plane) != 2:
        raise ValueError(f"spacing: 'auto' needs x and y coordinates on {tuple(dimensions)}")

    unproject, radii, unit = None, WGS84_RADII, math.radians(1)
    if crs is not None and crs.is_projected and not all(is_angular):
        unproject, unit = make_unproject(crs), crs.axis_info[0].unit_conversion_factor
    elif crs is not None and crs.is_geographic:
        unit = crs.axis_info[0].unit_conversion_factor
    elif not all(is_angular):
        return (infer_axis_sizes(grid, dimensions),)
    if crs is not None and crs.ellipsoid is not None:
        radii = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    transform = []
    for index, coordinate in enumerate((x, y)):
        values = coordinate.values.astype(float)
        if unproject is None and index == 0:
            values = np.unwrap(values, period=math.tau / unit)
        elif unproject is not None and get_meters(coordinate) in (1, 1e3):
            values = values * (get_meters(coordinate) or 1) / unit
        transform += fit_affine(grid, coordinate.copy(data=values), plane, index, coordinate.dtype)
    shape = [grid.sizes[dimension] for dimension in plane]
    ground = _core.compute_ground_sizes(shape, transform, unit, radii, unproject)
    height, width, shear = _core.compute_map_cell(transform, unit)
    if len(dimensions) == 2:
        return ground or ([[height], [width]], shear)
    if ground or shear:
        raise ValueError("spacing: 'auto' in 3D needs cells of one size on the ground; pass sizes")
    (vertical,) = (it for it in dimensions if it not in plane)
    depths = infer_axis_sizes(grid, dimensions, [vertical])[0]
    meters = get_meters(grid[vertical]) or (None if get_unit(grid[vertical]) else 1)
    if meters is None:
        raise ValueError(f"spacing: the unit of {vertical!r} is not a length; pass sizes")
    sizes = {plane[0]: [height], plane[1]: [width], vertical: [it * meters for it in depths]}
    return ([sizes[dimension] for dimension in dimensions],)


def has_name(coordinate: DataArray, names: set[str]) -> bool:
    """Return whether a coordinate's name, standard name, axis or unit is one of `names`."""
    attributes = (coordinate.attrs.get(key, "") for key in ("standard_name", "axis", "units"))
    return any(str(name).lower() in names for name in (coordinate.name, *attributes))


def find_coordinate(grid: DataArray, dimensions: Sequence[Any], index: int) -> DataArray:
    """Return the x (`index` 0) or y (1) coordinate, or None. One with fewer axes is preferred."""
    candidates = [
        coordinate
        for coordinate in grid.coords.values()
        if coordinate.ndim and set(coordinate.dims) <= set(dimensions)
        if has_name(coordinate, PROJECTED_NAMES[index] | GEOGRAPHIC_NAMES[index])
    ]
    return min(candidates, key=lambda coordinate: coordinate.ndim, default=None)


def get_grid_mapping(grid: DataArray) -> dict[str, Any]:
    """Return the attributes of the grid mapping variable, which are empty if there is none."""
    name = grid.encoding.get("grid_mapping", grid.attrs.get("grid_mapping"))
    for candidate in (name, "spatial_ref", "crs"):
        if candidate in grid.coords:
            return dict(grid.coords[candidate].attrs)
    return {}


def find_crs(grid: DataArray) -> Any:
    """Return the grid's `pyproj.CRS`, or None."""
    mapping = get_grid_mapping(grid)
    has_mapping = mapping.keys() & {"crs_wkt", "spatial_ref", "grid_mapping_name"}
    if not has_mapping and "crs" not in grid.attrs:
        name = grid.encoding.get("grid_mapping", grid.attrs.get("grid_mapping"))
        if name is not None and name not in grid.coords:
            raise ValueError(
                f"spacing: the grid mapping {name!r} is not among the coordinates; "
                "open the file with decode_coords='all'"
            )
        return None
    try:
        import pyproj
    except ImportError:
        raise ImportError("spacing: 'auto' needs pyproj for a grid with a CRS") from None
    try:
        return pyproj.CRS.from_cf(mapping) if has_mapping else pyproj.CRS(grid.attrs["crs"])
    except pyproj.exceptions.CRSError as error:
        raise ValueError(f"spacing: the grid's CRS is invalid ({error})") from None


def make_unproject(crs: Any) -> Unproject:
    """Return the function from a projected CRS to longitude and latitude in radians."""
    import pyproj

    inverse = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True)
    unit = crs.geodetic_crs.axis_info[0].unit_conversion_factor
    return lambda x, y: [angle * unit for angle in inverse.transform(x, y)]


def get_meters(coordinate: DataArray) -> float | None:
    """Return the meters in a coordinate's unit, or None if it is not a known length."""
    return METERS_PER_UNIT.get(get_unit(coordinate).removesuffix("s"))


def fit_affine(
    grid: DataArray, coordinate: DataArray, plane: Sequence[Any], index: int, stored_type: Any
) -> list[float]:
    """Return the x (`index` 0) or y (1) half of an affine transform in GDAL's order."""
    steps = dict.fromkeys(plane, 0.0)
    values = coordinate.values
    fitted = np.full(values.shape, values.flat[0])
    for axis, dimension in enumerate(coordinate.dims):
        line = np.moveaxis(values, axis, 0).reshape(values.shape[axis], -1)[:, 0]
        stored = str(get_grid_mapping(grid).get("GeoTransform", "")).split()
        if len(line) > 1:
            steps[dimension] = (line[-1] - line[0]) / (len(line) - 1)
        elif len(stored) == 6:
            steps[dimension] = float(stored[3 * index + 2 - plane.index(dimension)])
        else:
            raise ValueError(f"spacing: 'auto' needs two or more coordinates on {dimension!r}")
        fitted += np.indices(values.shape, sparse=True)[axis] * steps[dimension]
    row_step, column_step = steps.values()
    if not is_near(values, fitted, math.hypot(row_step, column_step), stored_type):
        raise ValueError(f"spacing: 'auto' needs evenly spaced values of {coordinate.name!r}")
    return [values.flat[0] - (row_step + column_step) / 2, column_step, row_step]


def is_near(values: Array, fitted: Array, step: float, stored_type: Any) -> bool:
    """Return whether coordinates match evenly spaced ones, allowing for their type's rounding."""
    rounding = np.finfo(stored_type).eps * np.abs(values).max() if stored_type.kind == "f" else 0
    return bool(np.abs(values - fitted).max() <= MAX_DEVIATION * abs(step) + rounding)


def infer_axis_sizes(
    grid: DataArray, dimensions: Sequence[Any], selected: Sequence[Any] | None = None
) -> list[list[float]]:
    """Return the sizes on the `selected` dimensions, by default all, from their own coordinates.

    Only the first of `dimensions` may be unevenly spaced. Different units become meters.
    """
    selected = dimensions if selected is None else selected
    sizes = []
    for dimension in selected:
        coordinate = grid.coords[dimension] if dimension in grid.coords else None
        if coordinate is None or coordinate.size < 2 or coordinate.dtype.kind not in "iuf":
            raise ValueError(f"spacing: 'auto' needs two or more coordinates on {dimension!r}")
        if get_unit(coordinate).startswith("degree"):
            raise ValueError(f"spacing: {dimension!r} is in degrees, but not longitude or latitude")
        values = coordinate.values.astype(float)
        fitted, step = np.linspace(values[0], values[-1], len(values), retstep=True)
        is_monotonic = np.all(np.diff(values) * step > 0)
        if is_near(values, fitted, float(step), coordinate.dtype):
            sizes.append(np.abs([step]))
        elif dimension == dimensions[0] and is_monotonic:
            sizes.append(np.abs(np.gradient(values)))
        else:
            raise ValueError(f"spacing: 'auto' needs evenly spaced values of {dimension!r}")
    units = {get_meters(grid[it]) or get_unit(grid[it]) for it in selected} - {""}
    if len(units) > 1:
        factors = [get_meters(grid[dimension]) for dimension in selected]
        if None in factors:
            given = [get_unit(grid[dimension]) for dimension in selected]
            raise ValueError(f"spacing: cannot convert the coordinates' units {given}; pass sizes")
        sizes = [size * (factor or 1) for size, factor in zip(sizes, factors, strict=True)]
    return [size.tolist() for size in sizes]
