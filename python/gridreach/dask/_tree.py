"""Merges the regions of chunks in a reduction tree, and assigns their labels.

A node covers a box of chunks. A region is open in a node if it continues outside the box, and
closed otherwise. It continues through boundary equivalences: each has an endpoint on either side of
a chunk boundary, and both sides derive the same id for it. Only open regions move up the tree. A
node labels the regions that close in it, then passes the rest of its label range, and the labels of
the open regions, down to its children.

With ``by="value"``, regions merge by class instead, and all stay open up to the root.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gridreach import _core
from gridreach._arguments import Array


def make_empty_indices() -> Array:
    """Return an empty array of indices."""
    return np.empty(0, np.int64)


@dataclass
class Node:
    """Its regions are a chunk's, or the unions of its children's open regions."""

    #: For each region, whether it is open. Open regions are indexed from 0, in this order.
    is_open: Array
    #: For each equivalence that leaves the box: twice its id, plus the side that is inside.
    endpoints: Array = field(default_factory=make_empty_indices)
    #: For each endpoint, the index of the open region that it belongs to.
    owners: Array = field(default_factory=make_empty_indices)
    #: With ``by="value"``: a record of the batch indices and the value of each region, sorted.
    classes: Array = field(default_factory=make_empty_indices)
    #: The region that each open region of each child merges into.
    groups: Array = field(default_factory=make_empty_indices)
    #: For each child, its `closed_count` and its `open_count`.
    child_counts: Sequence[tuple[int, int]] = ()
    #: For a leaf, the checksum of its chunk's faces.
    checksum: int = 0

    @property
    def open_count(self) -> int:
        """The number of open regions."""
        return int(np.count_nonzero(self.is_open))

    @property
    def closed_count(self) -> int:
        """The number of regions that close in this node or below it."""
        return len(self.is_open) - self.open_count + sum(count for count, _ in self.child_counts)

    def __sizeof__(self) -> int:
        """Dask schedules and spills results by their size."""
        return sum(getattr(value, "nbytes", 8) for value in vars(self).values())


class LabelAssignment(NamedTuple):
    """What a node receives from its parent."""

    first_label: int
    open_labels: Array


ROOT_ASSIGNMENTS = [LabelAssignment(1, make_empty_indices())]


def make_node(region_count: int, endpoints: Array, regions: Array) -> Node:
    """Return a node, given the region that each endpoint belongs to."""
    is_open = np.zeros(region_count, bool)
    is_open[regions] = True
    return Node(is_open, endpoints, np.searchsorted(np.flatnonzero(is_open), regions))


def merge_by_equivalence(children: Sequence[Node]) -> Node:
    """Merge regions through the equivalences that have both endpoints in the children."""
    offsets = np.cumsum([0, *(child.open_count for child in children)])
    endpoints = np.concatenate([child.endpoints for child in children])
    owners = np.concatenate([child.owners + offsets[i] for i, child in enumerate(children)])
    order = np.argsort(endpoints, kind="stable")
    endpoints, owners = endpoints[order], owners[order].astype(np.uint64)

    # A chunk lists an endpoint once for each of its regions that it belongs to.
    is_same_id = endpoints[1:] // 2 == endpoints[:-1] // 2
    labels, region_count = _core.join_pairs(
        int(offsets[-1]), owners[:-1][is_same_id], owners[1:][is_same_id]
    )
    groups = labels.astype(np.intp) - 1
    first = np.flatnonzero(np.r_[True, ~is_same_id][: len(endpoints)])
    last = np.r_[first[1:], len(endpoints)][: len(first)] - 1
    unmatched = first[endpoints[first] == endpoints[last]]

    node = make_node(region_count, endpoints[unmatched], groups[owners[unmatched]])
    node.groups, node.child_counts = groups, get_child_counts(children)
    return node


def merge_by_class(children: Sequence[Node], is_root: bool) -> Node:
    """Merge the regions that have the same class."""
    classes, groups = np.unique(
        np.concatenate([it.classes for it in children]), return_inverse=True
    )
    is_open = np.full(len(classes), not is_root)
    return Node(is_open, classes=classes, groups=groups, child_counts=get_child_counts(children))


def get_child_counts(children: Sequence[Node]) -> list[tuple[int, int]]:
    """Return the `child_counts` of the children's parent."""
    return [(child.closed_count, child.open_count) for child in children]


def compute_labels(node: Node, assignment: LabelAssignment) -> Array:
    """Return the final label of each of the node's own regions."""
    labels: Array = np.cumsum(~node.is_open) + (assignment.first_label - 1)
    labels[node.is_open] = assignment.open_labels
    return labels


def assign_labels(
    node: Node, assignments: Sequence[LabelAssignment], index: int
) -> list[LabelAssignment]:
    """Return the assignments of a node's children. Its own is ``assignments[index]``."""
    labels = compute_labels(node, assignments[index])[node.groups]
    first_label, offset = assignments[index].first_label + len(node.is_open) - node.open_count, 0
    child_assignments = []
    for closed_count, open_count in node.child_counts:
        child_assignments.append(LabelAssignment(first_label, labels[offset : offset + open_count]))
        first_label += closed_count
        offset += open_count
    return child_assignments
