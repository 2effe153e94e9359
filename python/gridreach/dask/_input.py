"""A chunked grid and the options for its chunks."""

import math
from typing import Any, TypeAlias

import dask.array as da
import numpy as np

from gridreach import _core
from gridreach._region_arguments import RegionArguments, RegionKeywords, adapt_grid
from gridreach._spacing import Spacing

Key: TypeAlias = Any


class ChunkedGrid:
    """Validates the arguments when the graph is built, rather than in a task."""

    def __init__(self, grid: Any, keywords: RegionKeywords, spacing: Spacing | None = None) -> None:
        self.adapter, options = adapt_grid(grid, {"threads": 1, **keywords}, spacing, is_lazy=True)
        #: With the channels, if any, in one chunk on the last axis.
        self.array: da.Array = self.adapter.data  # type: ignore[assignment]
        self.axis_count = len(self.adapter.axes)
        self.chunks: tuple[tuple[int, ...], ...] = self.array.chunks[: self.axis_count]
        self.shape = tuple(map(sum, self.chunks))
        #: For each axis, the first index of each chunk.
        self.origins = [np.cumsum([0, *lengths[:-1]]).tolist() for lengths in self.chunks]
        self.batch_axes = tuple(map(self.adapter.axes.index, self.adapter.batch_axes))

        if np.iterable(groups := options["same"]):  # The first chunk would exhaust an iterator.
            options["same"] = [
                it if isinstance(it, str | bytes) or not np.iterable(it) else [*it] for it in groups
            ]
        sample_shape = (1,) * self.axis_count + self.array.shape[self.axis_count :]
        sample = RegionArguments(np.zeros(sample_shape, self.array.dtype), options, is_chunk=True)
        _core.count(sample.cells, sample.options)
        #: Whether cells are colors, text or other values that each chunk indexes by itself.
        self.has_palette = sample.palette is not None
        spatial_count = self.axis_count - len(self.batch_axes)
        options["connectivity"] = _core.decode_connectivity(options["connectivity"], spatial_count)
        self.wrap: list[int] = list(options.pop("wrap"))  # type: ignore[arg-type]
        #: For one chunk: no `wrap`, and `connectivity` as a rank.
        self.options = options

    def get_origin(self, index: tuple[int, ...]) -> tuple[int, ...]:
        """Return the index of a chunk's first cell."""
        return tuple(origins[i] for origins, i in zip(self.origins, index, strict=True))

    def get_block_key(self, array: da.Array, index: tuple[int, ...]) -> Key:
        """Return the key of a chunk of the grid, or of an array that is chunked like it."""
        return (array.name, *index, *[0] * (array.ndim - self.axis_count))

    def align(self, name: str, array: Any, *, channels: bool = False) -> da.Array:
        """Return an array with a value for each cell, chunked like the grid."""
        cells = as_chunked(name, self.adapter.unwrap_cells(name, array))
        aligned: da.Array = self.adapter.align_axes(name, cells, channels=channels)
        return aligned.rechunk(self.chunks + (-1,) * (aligned.ndim - self.axis_count))  # type: ignore[no-any-return]


def as_chunked(name: str, array: Any) -> da.Array:
    """Return a Dask array whose chunks have known lengths, none of them 0 unless it is empty."""
    chunked: da.Array = da.asanyarray(array)
    if math.isnan(chunked.size):
        raise ValueError(f"{name}: has chunks of unknown size; call compute_chunk_sizes() first")
    if chunked.dtype.kind in "OT":
        raise TypeError(f"{name}: chunks need a fixed-width type, such as U8; got {chunked.dtype}")
    if any(0 in lengths for lengths in chunked.chunks):
        chunked = chunked.rechunk([tuple(filter(None, it)) or (0,) for it in chunked.chunks])
    return chunked
