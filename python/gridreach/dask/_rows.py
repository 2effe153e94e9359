"""The tasks of `measure`. The core computes, merges and finalizes rows; these only route them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridreach._arguments import Array
from gridreach._chunk_measurer import ChunkMeasurer
from gridreach._measure import Table
from gridreach._region_arguments import RegionKeywords
from gridreach.dask._chunks import (
    Boundary,
    ChunkFaces,
    get_first_axis,
    label_boundary,
    label_cells,
    list_classes,
)
from gridreach.dask._tree import LabelAssignment, Node, compute_labels


@dataclass
class Rows:
    """A row for each region of a node."""

    #: The core's accumulator states.
    states: Array
    #: Columns that are constant within a region: batch indices, palette values, final labels.
    constants: Table

    def select(self, indices: Array) -> "Rows":
        """Return the rows that an index array or a mask selects."""
        return Rows(
            self.states[indices], {name: it[indices] for name, it in self.constants.items()}
        )

    def __sizeof__(self) -> int:
        """Dask schedules and spills results by their size."""
        return self.states.nbytes + sum(column.nbytes for column in self.constants.values())


@dataclass(frozen=True)
class ChunkExtent:
    """The cells that a chunk covers."""

    origin: tuple[int, ...]
    shape: tuple[int, ...]
    batch_axes: tuple[int, ...]

    def iterate_items(self) -> Iterator[tuple[Any, ...]]:
        """Yield the index that selects each batch item, in the order of their labels."""
        for item in np.ndindex(*(self.shape[axis] for axis in self.batch_axes)):
            indices = dict(zip(self.batch_axes, item, strict=True))
            yield tuple(indices.get(axis, slice(None)) for axis in range(len(self.shape)))

    def drop_batch_axes(self, values: Sequence[Any]) -> tuple[Any, ...]:
        """Return the entries of the spatial axes."""
        return tuple(it for axis, it in enumerate(values) if axis not in self.batch_axes)


def measure_chunk(
    measurer: ChunkMeasurer,
    cells: Array,
    intensity: Array | None,
    values: Array | None,
    extent: ChunkExtent,
    options: RegionKeywords,
    has_palette: bool,
) -> Rows:
    """Measure a chunk by itself. With `values`, the original cells, `cells` holds final labels."""
    constants = {}
    if values is not None or has_palette or extent.batch_axes:
        classes = list_classes(cells, extent.origin, options)
        constants = {name: classes[name] for name in classes.dtype.names or ()}
        if values is not None:
            constants["label"] = constants.pop("value").astype(np.uint64)
    if has_palette:
        cells = label_cells(cells, options)[0]
    origin = extent.drop_batch_axes(extent.origin)
    states = [
        measurer.measure_chunk(
            cells[item],
            None if intensity is None else intensity[item],
            origin,
            None if values is None else values[item],
        )
        for item in extent.iterate_items()
    ]
    return Rows(states[0] if len(states) == 1 else np.concatenate(states), constants)


def remove_inner_faces(
    measurer: ChunkMeasurer,
    rows: Rows,
    extent: ChunkExtent,
    own: ChunkFaces,
    neighbors: Sequence[ChunkFaces],
    boundaries: Sequence[Boundary],
    options: RegionKeywords,
) -> Rows:
    """Remove from the perimeters the faces across which a region continues in another chunk."""
    states = rows.states.copy()
    for neighbor, (offset, _) in zip(neighbors, boundaries, strict=True):
        if np.count_nonzero(offset) > 1:
            continue
        axis = get_first_axis(offset)
        labels, near, far, _ = label_boundary(own, neighbor, offset, options)
        inner = np.moveaxis(np.where(near == far, labels, 0).astype(np.uint64), 0, axis)
        is_far_side = offset[axis] > 0
        origin = list(extent.origin)
        origin[axis] += extent.shape[axis] - 1 if is_far_side else 0
        spatial_axis = extent.drop_batch_axes(range(len(offset))).index(axis)
        for item in extent.iterate_items():
            measurer.remove_inner_faces(
                states, inner[item], extent.drop_batch_axes(origin), spatial_axis, is_far_side
            )
    return Rows(states, rows.constants)


def select_open_rows(rows: Rows, node: Node) -> Rows:
    """Return the rows that move up the tree."""
    return rows.select(node.is_open)


def merge_rows(measurer: ChunkMeasurer, children: Sequence[Rows], node: Node) -> Rows:
    """Merge the open rows of a node's children into a row for each of its regions."""
    states = np.concatenate([child.states for child in children])
    representatives = np.empty(len(node.is_open), np.intp)
    representatives[node.groups] = np.arange(len(node.groups))
    constants = {
        name: np.concatenate([child.constants[name] for child in children])[representatives]
        for name in children[0].constants
    }
    return Rows(measurer.merge_rows(states, node.groups, len(node.is_open)), constants)


def finalize_rows(
    measurer: ChunkMeasurer,
    rows: Rows,
    node: Node,
    assignments: Sequence[LabelAssignment],
    index: int,
) -> Table:
    """Return the columns of the regions that close in a node."""
    closed = rows.select(~node.is_open)
    labels = compute_labels(node, assignments[index])[~node.is_open].astype(np.uint64)
    return {"label": labels, **measurer.finalize_rows(closed.states), **closed.constants}
