"""Builds the tasks that `count`, `label` and `measure` share."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import List, Task, TaskRef

from gridreach._region_arguments import RegionKeywords
from gridreach._regions import get_label_dtype
from gridreach.dask import _chunks, _tree
from gridreach.dask._chunks import Boundary
from gridreach.dask._input import ChunkedGrid, Key
from gridreach.dask._reread import Graph, clone_tasks

#: A node of the tree: its level, which is 0 for a chunk, then its index on each axis.
NodeId: TypeAlias = tuple[int, ...]

#: A node has up to this many children along each axis.
FAN_IN = 3


class RegionGraph:
    """The tasks that merge and label the regions of a grid's chunks."""

    def __init__(self, grid: ChunkedGrid) -> None:
        self.grid = grid
        self.token = tokenize(grid.array, grid.options, grid.wrap)
        self.tasks: Graph = {}
        self.leaves: list[NodeId] = [(0, *index) for index in np.ndindex(*map(len, grid.chunks))]
        self.neighbors = self._find_neighbors()
        self.children: dict[NodeId, list[NodeId]] = {}
        self.root = self._build_tree()
        #: For each node: a list of label assignments, and the index of its own in that list.
        self.assignments: dict[NodeId, tuple[Any, int]] = {self.root: (_tree.ROOT_ASSIGNMENTS, 0)}
        self._add_leaf_tasks()
        self._add_tree_tasks()

    def get_key(self, name: str, node: NodeId) -> Key:
        """Return the key of a node's task."""
        return (f"gridreach-{name}-{self.token}", *node)

    def add_task(self, name: str, node: NodeId, function: Callable[..., Any], *inputs: Any) -> Key:
        """Add a node's task, and return its key."""
        key = self.get_key(name, node)
        self.tasks[key] = Task(key, function, *inputs)
        return key

    def get_result(self, name: str, node: NodeId) -> TaskRef:
        """Return a reference to the result of a node's task."""
        return TaskRef(self.get_key(name, node))

    def get_results(self, name: str, nodes: Iterable[NodeId]) -> List:
        """Return a reference to a list of such results."""
        return List(*(self.get_result(name, node) for node in nodes))

    def get_chunk(self, array: da.Array, leaf: NodeId) -> TaskRef:
        """Return a reference to a chunk of an array that is chunked like the grid."""
        return TaskRef(self.grid.get_block_key(array, leaf[1:]))

    def get_boundaries(self, leaf: NodeId) -> list[Boundary]:
        """Return the boundaries of a chunk."""
        return [boundary for _, boundary in self.neighbors[leaf]]

    def get_boundary_inputs(
        self, leaf: NodeId
    ) -> tuple[TaskRef, List, list[Boundary], RegionKeywords]:
        """Return the inputs of a task that compares a chunk's faces with its neighbors'."""
        faces = self.get_results("faces", (neighbor for neighbor, _ in self.neighbors[leaf]))
        return self.get_result("faces", leaf), faces, self.get_boundaries(leaf), self.grid.options

    def to_layer(self, name: str, *arrays: da.Array) -> HighLevelGraph:
        """Return the tasks so far as a layer that depends on the grid and on other arrays."""
        dependencies: list[Any] = [self.grid.array, *arrays]
        return HighLevelGraph.from_collections(name, dict(self.tasks), dependencies=dependencies)

    def _find_neighbors(self) -> dict[NodeId, list[tuple[NodeId, Boundary]]]:
        """List each chunk's neighbors. Across a periodic edge, a chunk may be its own."""
        grid = self.grid
        steps = [(0,) if axis in grid.batch_axes else (-1, 0, 1) for axis in range(grid.axis_count)]
        offsets = [
            offset
            for offset in itertools.product(*steps)
            if offset > (0,) * grid.axis_count
            if np.count_nonzero(offset) <= grid.options["connectivity"]
        ]
        counts = grid.array.numblocks
        first_ids = itertools.count(0, 2 * math.prod(map(max, grid.chunks)))
        neighbors: dict[NodeId, list[tuple[NodeId, Boundary]]] = {leaf: [] for leaf in self.leaves}
        for leaf, offset in itertools.product(self.leaves, offsets if all(grid.shape) else []):
            moved = [index + step for index, step in zip(leaf[1:], offset, strict=True)]
            other = (0, *(i % counts[a] if a in grid.wrap else i for a, i in enumerate(moved)))
            if other in neighbors:
                first_id = next(first_ids)
                neighbors[leaf].append((other, Boundary(offset, first_id)))
                neighbors[other].append((leaf, Boundary(_chunks.negate_offset(offset), first_id)))
        return neighbors

    def _build_tree(self) -> NodeId:
        """Fill `children`, lower levels first, and return the root."""
        level = self.leaves
        while len(level) > 1 or level is self.leaves:
            parents = defaultdict(list)
            for node in level:
                parents[(node[0] + 1, *(index // FAN_IN for index in node[1:]))].append(node)
            self.children.update(parents)
            level = list(parents)
        return level[0]

    def _add_leaf_tasks(self) -> None:
        options = self.grid.options
        for leaf in self.leaves:
            cells, boundaries = self.get_chunk(self.grid.array, leaf), self.get_boundaries(leaf)
            faces = TaskRef(
                self.add_task("faces", leaf, _chunks.label_chunk, cells, boundaries, options)
            )
            if options["by"] == "value":
                origin = self.grid.get_origin(leaf[1:])
                self.add_task("node", leaf, _chunks.make_class_leaf, cells, faces, origin, options)
            else:
                inputs = self.get_boundary_inputs(leaf)
                self.add_task("node", leaf, _chunks.find_equivalences, *inputs)

    def _add_tree_tasks(self) -> None:
        for node, children in reversed(self.children.items()):
            inputs = self.get_results("node", children)
            if self.grid.options["by"] == "value":
                key = self.add_task("node", node, _tree.merge_by_class, inputs, node == self.root)
            else:
                key = self.add_task("node", node, _tree.merge_by_equivalence, inputs)
            self.add_task(
                "assign", node, _tree.assign_labels, TaskRef(key), *self.assignments[node]
            )
            for index, child in enumerate(children):
                self.assignments[child] = (self.get_result("assign", node), index)


def get_region_count(root: _tree.Node) -> np.int64:
    """At the root, every region is closed."""
    return np.int64(root.closed_count)


def build_count(graph: RegionGraph) -> da.Array:
    """Return the number of regions, as a 0-dimensional array."""
    (name,) = graph.add_task("count", (), get_region_count, graph.get_result("node", graph.root))
    return da.Array(graph.to_layer(name), name, (), np.int64)


def build_labels(graph: RegionGraph) -> tuple[da.Array, dict[NodeId, TaskRef]]:
    """Return the labels, and a reference to the second read of each chunk."""
    grid = graph.grid
    barrier = graph.add_task("barrier", (), get_region_count, graph.get_result("node", graph.root))
    copies, new_keys = clone_tasks(grid.array, barrier, graph.token)
    graph.tasks.update(copies)
    dtype = get_label_dtype(math.prod(grid.shape))
    second_reads = {}
    for leaf in graph.leaves:
        key = grid.get_block_key(grid.array, leaf[1:])
        second_reads[leaf] = TaskRef(new_keys.get(key) or key)
        inputs = second_reads[leaf], graph.get_result("node", leaf), *graph.assignments[leaf]
        settings = graph.get_boundaries(leaf), grid.options, dtype
        name, *_ = graph.add_task("label", leaf[1:], _chunks.write_labels, *inputs, *settings)
    return da.Array(graph.to_layer(name), name, grid.chunks, dtype), second_reads
