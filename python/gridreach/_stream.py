"""Measuring a grid that arrives in slabs."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike

from gridreach import _core
from gridreach._arguments import Number, as_array, as_cells
from gridreach._measure import Table, as_intensity, decode_values, select_properties
from gridreach._region_arguments import RegionArguments, RegionKeywords, Same, Wrap, as_groups
from gridreach._spacing import NO_SPACING, Spacing


class RegionStream:
    """Measures a grid of any length in one pass. Memory follows one slab.

    A slab is a range of rows of a 2D grid, or of slices of a volume. The tables are those of
    `measure`, with ``first_cell`` in place of ``label``: the row-major position of the region's
    first cell in the whole grid. Sorting all rows by it gives the order of the labels.

    Parameters
    ----------
    connectivity, background, nodata, same, tolerance, wrap, threads
        As for `count`. They are checked against the first slab.
    value_range : pair of numbers, optional
        As for `count`.
    properties, spacing
        As for `measure`. A property that needs the whole grid raises `ValueError` at the first
        slab, and so does ``label``.

    Examples
    --------
    >>> stream = gridreach.RegionStream(background=0)
    >>> stream.push([[1, 0, 2]])["size"].tolist()
    []
    >>> stream.push([[0, 0, 2]])["first_cell"].tolist()
    [0]
    >>> stream.finish()["size"].tolist()
    [2]
    """

    def __init__(
        self,
        *,
        connectivity: int = 1,
        background: Number | None = None,
        nodata: Number | None = None,
        same: Same = (),
        tolerance: Number = 0,
        wrap: Wrap = False,
        threads: int | None = None,
        value_range: tuple[Number | None, Number | None] | None = None,
        properties: Iterable[str] | None = None,
        spacing: Spacing | None = None,
    ) -> None:
        same = as_groups(same, lambda _, value: value)
        self._options: RegionKeywords = {
            "connectivity": connectivity,
            "background": background,
            "nodata": nodata,
            "same": same,
            "tolerance": tolerance,
            "wrap": wrap,
            "threads": threads,
            "value_range": value_range,
        }
        self._properties = (
            None if properties is None else select_properties(properties, NO_SPACING, False)
        )
        self._spacing = spacing
        self._started: tuple[_core.Stream, RegionArguments, bool] | None = None
        self._ended = False
        self._lock = threading.Lock()

    def push(self, slab: ArrayLike, intensity: ArrayLike | None = None) -> Table:
        """Take the next slab, and return the regions that it finishes.

        Parameters
        ----------
        slab : array_like
            Real numbers, of the first slab's type and, but for axis 0, its shape. It may be
            masked, and it may be reused once this returns.
        intensity : array_like, optional
            As for `measure`, in the slab's shape. Give it with every slab or with none.
        """
        data = as_array("slab", slab)[0]
        cells = as_cells("slab", data)
        with self._lock:
            if self._started is None:
                # Only the type and the later axes matter, so no cells are kept.
                dtype = np.float16 if data.dtype.char == "e" else cells.dtype
                first = RegionArguments(
                    np.empty((0, *data.shape[1:])[: data.ndim], dtype),
                    self._options,
                    spacing=self._spacing,
                )
                spacing = first.grid.spacing
                names = select_properties(self._properties, spacing, intensity is not None)
                if self._properties is None:
                    names[names.index("label")] = "first_cell"
                stream = _core.Stream(first.options, spacing, names)
                self._started = stream, first, intensity is not None
            stream, first, has_intensity = self._started
            if cells.dtype != first.cells.dtype or data.shape[1:] != first.grid.shape[1:]:
                expected = f"{first.grid.data.dtype} in slices of shape {first.grid.shape[1:]}"
                raise ValueError(f"slab: must hold {expected}, as the first did")
            if has_intensity != (intensity is not None):
                raise ValueError("intensity: must come with every slab or with none")
            grid = first.grid.adapt_slab(slab)
            intensity = as_intensity(intensity, grid)
            with self._step():
                columns = stream.push(as_cells("slab", grid.data), grid.mask, intensity)
            return grid.restore_columns(decode_values(columns, first))

    def finish(self) -> Table:
        """End the grid, and return the remaining regions. With no slab there are no columns."""
        with self._lock:
            with self._step():
                columns = self._started[0].finish() if self._started else {}
            self._ended = True
            if not self._started:
                return {}
            first = self._started[1]
            return first.grid.restore_columns(decode_values(columns, first))

    @contextmanager
    def _step(self) -> Iterator[None]:
        """A step that fails or is interrupted may have taken half a slab, so it ends the stream."""
        if self._ended:
            raise ValueError("stream: has finished or failed")
        self._ended = True
        yield
        self._ended = False
