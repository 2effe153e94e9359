"""scikit-image's ``regionprops_table``, on top of `measure`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._arguments import Number
from gridreach._measure import Table, as_intensity, select_properties
from gridreach._region_arguments import RegionArguments, RegionKeywords

#: scikit-image's names that differ from ours, among them its names from before version 0.19.
PROPERTY_NAMES = {
    "label": "value",
    "perimeter": "perimeter_smooth",
    "bbox_area": "area_bbox",
    "convex_area": "area_convex",
    "filled_area": "area_filled",
    "equivalent_diameter": "equivalent_diameter_area",
    "local_centroid": "centroid_local",
    "major_axis_length": "axis_major_length",
    "minor_axis_length": "axis_minor_length",
    **{f"{name}_intensity": f"intensity_{name}" for name in ("max", "mean", "min", "std")},
    "weighted_centroid": "centroid_weighted",
    "weighted_local_centroid": "centroid_weighted_local",
    **{
        f"weighted_moments{suffix}": f"moments_weighted{suffix}"
        for suffix in ("", "_central", "_hu", "_normalized")
    },
}


def regionprops_table(
    label_image: ArrayLike,
    intensity_image: ArrayLike | None = None,
    properties: Iterable[str] = ("label", "bbox"),
    *,
    spacing: Number | Iterable[Number] | None = None,
    separator: str = "-",
    threads: int | None = None,
) -> Table:
    """Measure the objects of a label image, as ``skimage.measure.regionprops_table`` does.

    Parameters
    ----------
    label_image : array_like
        Integers on 2 or 3 axes. All cells of one positive value are one object.
    intensity_image : array_like, optional
        Real numbers in the same shape, optionally with a last axis of channels. A NaN cell makes
        its object's statistics NaN.
    properties : iterable of str
        Any of scikit-image's numeric properties, and of those of `measure`.
    spacing : number or sequence, optional
        A cell's size, or its size on each axis.
    separator : str
        Precedes each index in a column's name.
    threads : int, optional
        As for `count`.

    Returns
    -------
    dict of ndarray
        scikit-image's columns in its order, with a row for each label, by rising label.

    Examples
    --------
    >>> gridreach.regionprops_table([[7, 7, 0],
    ...                              [0, 0, 3]], properties=["label", "area", "centroid"])
    ... # doctest: +NORMALIZE_WHITESPACE
    {'label': array([3, 7]), 'area': array([1., 2.]), 'centroid-0': array([1., 0.]),
     'centroid-1': array([2. , 0.5])}
    """
    labels = np.asarray(label_image)
    if labels.ndim not in (2, 3) or labels.dtype.kind not in "iu":
        raise TypeError(
            f"label_image: must hold integers on 2 or 3 axes; got {labels.dtype} in {labels.shape}"
        )
    options: RegionKeywords = {"background": 0, "by": "value", "threads": threads}
    sizes = np.asarray(1.0 if spacing is None else spacing)
    if sizes.shape not in ((), (labels.ndim,)):
        raise ValueError(f"spacing: must be one number or {labels.ndim}; got {spacing!r}")
    sizes = np.broadcast_to(sizes, labels.ndim)
    # As a chunk, the image keeps its axes of length 1, which scikit-image takes as spatial.
    arguments = RegionArguments(labels, options, spacing=sizes.tolist(), is_chunk=True)
    cell_sizes = arguments.grid.spacing
    names = {
        name: PROPERTY_NAMES.get(name, name)
        for name in select_properties(properties, cell_sizes, False)
    }
    intensity = as_intensity(intensity_image, arguments.grid)
    may_have_nan = intensity is not None and intensity.dtype.kind == "f"
    needed = [*names.values(), "value", *(["size", "samples"] if may_have_nan else [])]
    columns = _core.measure(arguments.cells, arguments.options, cell_sizes, intensity, needed)
    if may_have_nan:
        propagate_nan(columns)

    # Negative labels come first, and scikit-image ignores them.
    rows = slice(np.searchsorted(columns["value"], 0), None)
    table = {}
    for name, own_name in names.items():
        for column_name, column in columns.items():
            prefix, *indices = column_name.split("-")
            if prefix == own_name:
                values = convert_column(prefix, indices, column[rows], sizes)
                table[separator.join([name, *indices])] = values
    return table


def convert_column(name: str, indices: list[str], column: Any, sizes: Any) -> Any:
    """Return a column of `measure` in scikit-image's type and unit."""
    if name == "centroid":
        return column * float(sizes[int(indices[0])])
    fits_int64 = name == "value" and (column.size == 0 or column[-1] < 2**63)
    return column.astype(np.int64) if fits_int64 else column


def propagate_nan(columns: Table) -> None:
    """Set the intensity columns to NaN for each object that has a NaN cell in their channel."""
    for name, column in columns.items():
        if name.startswith(("intensity_", "centroid_weighted", "moments_weighted")):
            samples = "samples" if "samples" in columns else f"samples-{name.rpartition('-')[2]}"
            column[columns[samples] < columns["size"]] = np.nan
