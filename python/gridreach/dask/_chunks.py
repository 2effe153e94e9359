"""The tasks on one chunk: label it, find its boundary equivalences, and write its final labels.

Whether two cells join is never decided here. The core labels the two slices of cells that meet at a
boundary, and each of its regions that lies in both slices is a boundary equivalence.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridreach import _core
from gridreach._arguments import Array
from gridreach._measure import measure
from gridreach._region_arguments import RegionArguments, RegionKeywords
from gridreach.dask._tree import LabelAssignment, Node, compute_labels, make_node

#: From a chunk to a neighboring chunk: -1, 0 or 1 on each axis.
Offset: TypeAlias = tuple[int, ...]


class Boundary(NamedTuple):
    """Where a chunk meets a neighbor, at a face, an edge or a corner."""

    offset: Offset
    #: The first id of its equivalences. It is the same on both sides.
    first_id: int


@dataclass
class ChunkFaces:
    """What is retained of a labeled chunk."""

    region_count: int
    #: By axis and direction (-1 or 1): the cells and labels of the first or last slice.
    faces: dict[tuple[int, int], tuple[Array, Array]]

    def get_adjacent_cells(self, offset: Offset) -> tuple[Array, Array]:
        """Return the cells and labels that touch a neighbor.

        Axis 0 has length 1, and replaces the axes on which `offset` is not 0.
        """
        axis = get_first_axis(offset)
        index: tuple[Any, ...] = (np.s_[:], *({-1: 0, 0: np.s_[:], 1: -1}[it] for it in offset))
        cells, labels = self.faces[axis, offset[axis]]
        return cells[np.newaxis][index], labels[np.newaxis][index]

    def compute_checksum(self) -> int:
        """Return a checksum of everything that other chunks depend on."""
        checksum = self.region_count
        for _, labels in self.faces.values():
            checksum = zlib.crc32(labels.data, checksum)
        return checksum

    def __sizeof__(self) -> int:
        """Dask schedules and spills results by their size."""
        return sum(cells.nbytes + labels.nbytes for cells, labels in self.faces.values())


def get_first_axis(offset: Offset) -> int:
    """Return the first axis on which an offset is not 0."""
    return next(axis for axis, step in enumerate(offset) if step)


def get_side(offset: Offset) -> int:
    """Return 0 if the neighbor comes later in row-major order, and 1 otherwise."""
    return int(offset < (0,) * len(offset))


def negate_offset(offset: Offset) -> Offset:
    """Return the offset from the neighbor back to the chunk."""
    return tuple(-step for step in offset)


def label_cells(cells: Array, options: RegionKeywords) -> tuple[Array, int]:
    """Label a part of a grid by itself."""
    arguments = RegionArguments(cells, options, is_chunk=True)
    return _core.label_new(arguments.cells, arguments.options)


def copy_faces(
    cells: Array, labels: Array, region_count: int, boundaries: Sequence[Boundary]
) -> ChunkFaces:
    """Copy the faces that have a neighbor, so that the chunk can be freed."""
    faces = {}
    for offset, _ in boundaries:
        axis = get_first_axis(offset)
        if (axis, offset[axis]) not in faces:
            index = (*[slice(None)] * axis, slice(0, 1) if offset[axis] < 0 else slice(-1, None))
            faces[axis, offset[axis]] = cells[index].copy(), labels[index].copy()
    return ChunkFaces(region_count, faces)


def label_chunk(
    cells: Array, boundaries: Sequence[Boundary], options: RegionKeywords
) -> ChunkFaces:
    """Label a chunk by itself, and retain its faces."""
    return copy_faces(cells, *label_cells(cells, options), boundaries)


def label_boundary(
    own: ChunkFaces, neighbor: ChunkFaces, offset: Offset, options: RegionKeywords
) -> tuple[Array, Array, Array, int]:
    """Label the two slices at a boundary, in an order that is the same from both sides.

    Returns the chunk's own labels there, the new labels on its side and on the neighbor's side, and
    the number of new labels.
    """
    cells, own_labels = own.get_adjacent_cells(offset)
    slices = [cells, neighbor.get_adjacent_cells(negate_offset(offset))[0]]
    side = get_side(offset)
    join: Any = np.ma.concatenate if any(hasattr(it, "mask") for it in slices) else np.concatenate
    remaining_axes = [axis for axis, step in enumerate(offset) if not step]
    batch_axes: Any = options["batch_axes"]
    labels, label_count = label_cells(
        join(slices[::-1] if side else slices),
        {
            **options,
            # Crossing an edge or a corner moves on more axes than the one between the slices.
            "connectivity": options["connectivity"] - (len(offset) - len(remaining_axes)) + 1,
            "batch_axes": tuple(1 + remaining_axes.index(axis) for axis in batch_axes),
        },
    )
    return own_labels, labels[side : side + 1], labels[1 - side : 2 - side], label_count


def find_equivalences(
    own: ChunkFaces,
    neighbors: Sequence[ChunkFaces],
    boundaries: Sequence[Boundary],
    options: RegionKeywords,
) -> Node:
    """Return a chunk's leaf: its boundary equivalences, and the regions that they belong to."""
    endpoints, regions = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for neighbor, (offset, first_id) in zip(neighbors, boundaries, strict=True):
        own_labels, near, far, label_count = label_boundary(own, neighbor, offset, options)
        is_on_far_side = np.zeros(label_count + 1, bool)
        is_on_far_side[far[find_run_starts(far)]] = True
        is_on_far_side[0] = False
        starts = find_run_starts(near, own_labels)
        ids, owners = near[starts].astype(np.int64), own_labels[starts].astype(np.int64)
        is_equivalence = is_on_far_side[ids]
        endpoints.append(2 * (first_id + ids[is_equivalence]) + get_side(offset))
        regions.append(owners[is_equivalence] - 1)
    leaf = make_node(own.region_count, np.concatenate(endpoints), np.concatenate(regions))
    leaf.checksum = own.compute_checksum()
    return leaf


def find_run_starts(*slices: Array) -> Array:
    """Return a sparse mask that includes the first cell of each combination of values."""
    is_start = np.ones(slices[0].shape, bool)
    for axis in range(1, is_start.ndim):
        later, earlier = [(*[slice(None)] * axis, part) for part in (np.s_[1:], np.s_[:-1])]
        is_start[later] &= np.logical_or.reduce([it[later] != it[earlier] for it in slices])
    return is_start


def list_classes(cells: Array, origin: tuple[int, ...], options: RegionKeywords) -> Array:
    """Return a record of the batch indices and the value of each region of a chunk."""
    table = measure(cells, properties=("value",), **options)
    batch_axes: Any = options["batch_axes"]
    indices = [table.pop(f"batch-{axis}") + origin[axis] for axis in batch_axes]
    columns = {f"batch-{i}": column for i, column in enumerate(indices)} | table
    dtype = [(name, column.dtype) for name, column in columns.items()]
    return np.asarray(np.rec.fromarrays(list(columns.values()), dtype))


def make_class_leaf(
    cells: Array, faces: ChunkFaces, origin: tuple[int, ...], options: RegionKeywords
) -> Node:
    """Return a chunk's leaf for ``by="value"``."""
    is_open = np.ones(faces.region_count, bool)
    classes = list_classes(cells, origin, options)
    return Node(is_open, classes=classes, checksum=faces.compute_checksum())


def write_labels(
    cells: Array,
    leaf: Node,
    assignments: Sequence[LabelAssignment],
    index: int,
    boundaries: Sequence[Boundary],
    options: RegionKeywords,
    dtype: type[np.unsignedinteger[Any]],
) -> Array:
    """Label a chunk again, and replace its labels with the final ones."""
    labels, region_count = label_cells(cells, options)
    if copy_faces(cells, labels, region_count, boundaries).compute_checksum() != leaf.checksum:
        raise RuntimeError("grid: a chunk changed between its two reads; persist() the grid first")
    labels = labels.astype(dtype, copy=False)
    table = np.concatenate([[0], compute_labels(leaf, assignments[index])]).astype(dtype)
    _core.renumber(labels.ravel(order="K"), table)
    return labels
