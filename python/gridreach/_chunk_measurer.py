"""Partial tables of chunks and their merge, for `gridreach.dask`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gridreach import _core
from gridreach._adapter import GridAdapter
from gridreach._arguments import Array, as_cells
from gridreach._measure import Table, as_intensity, decode_values, select_properties
from gridreach._region_arguments import RegionArguments, RegionKeywords
from gridreach._spacing import CellSizes


class ChunkMeasurer:
    """Measures a grid in chunks whose regions the caller joins. It can be pickled.

    A partial table is a uint64 array with a row of opaque accumulator states for each region. The
    caller may select and concatenate rows.
    """

    def __init__(
        self,
        shape: Sequence[int],
        dtype: DTypeLike,
        options: RegionKeywords,
        spacing: CellSizes,
        properties: Iterable[str] | None,
        intensity_shape: Sequence[int] | None,
    ) -> None:
        """All arguments describe the whole grid. Raise for a property that is not mergeable."""
        #: The requested properties. `finalize_rows` gives all but ``label``.
        self.properties = select_properties(properties, spacing, intensity_shape is not None)
        self._arguments = shape, dtype, options, spacing, self.properties, intensity_shape
        self._sample = RegionArguments(np.empty((0,) * len(shape), dtype), options, is_chunk=True)
        if self._sample.palette:
            raise TypeError(f"grid: chunks must hold real numbers; got {np.dtype(dtype)}")
        # The extension takes an empty list for its default columns.
        names = [name for name in self.properties if name != "label"] or ["size"]
        self._measurer = _core.ChunkMeasurer(
            shape, self._sample.cells, self._sample.options, spacing, names, intensity_shape or ()
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return ChunkMeasurer, self._arguments

    def measure_chunk(
        self,
        cells: Array,
        intensity: Array | None,
        origin: Sequence[int],
        values: Array | None = None,
    ) -> Array:
        """Return a row for each label of the chunk alone, whose first cell is at `origin`.

        With `values`, `cells` are labels with 0 for no region, and a region's value is the least of
        its cells in `values`.
        """
        chunk = GridAdapter("grid", cells, is_chunk=True)
        least = None if values is None else as_cells("grid", np.ma.getdata(values))
        return self._measurer.measure_chunk(
            as_cells("grid", chunk.data), chunk.mask, as_intensity(intensity, chunk), origin, least
        )

    def remove_inner_faces(
        self, rows: Array, labels: Array, origin: Sequence[int], axis: int, is_far_side: bool
    ) -> None:
        """Take the faces on one side of a chunk off the perimeters in `rows`, in place.

        `labels` is the chunk's outermost layer, with length 1 on `axis` and its first cell at
        `origin`. It holds 0 where the cell across that side is not of the same region.
        """
        layer = labels.astype(np.uint64, copy=False)
        self._measurer.remove_inner_faces(rows, layer, origin, axis, is_far_side)

    def merge_rows(self, rows: Array, groups: Array, group_count: int) -> Array:
        """Return a partial table whose row ``groups[i]`` includes ``rows[i]``."""
        return self._measurer.merge_rows(rows, np.ascontiguousarray(groups, np.int64), group_count)

    def finalize_rows(self, rows: Array) -> Table:
        """Return the columns of a partial table."""
        columns = decode_values(self._measurer.finalize_rows(rows), self._sample)
        return {} if self.properties == ["label"] else columns
