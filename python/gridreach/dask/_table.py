"""Builds the tasks of `measure`."""

import copy
import operator
from collections.abc import Iterable
from typing import Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef

from gridreach._chunk_measurer import ChunkMeasurer
from gridreach._measure import Table, measure
from gridreach._region_arguments import DEFAULTS, RegionKeywords
from gridreach.dask import _rows
from gridreach.dask._graph import NodeId, RegionGraph, build_labels
from gridreach.dask._input import ChunkedGrid, Key
from gridreach.dask._reread import Graph


def build_table(
    grid: ChunkedGrid, properties: Iterable[str] | None, intensity: da.Array | None
) -> dict[str, da.Array]:
    """Return the columns, each with a chunk for each node of the tree."""
    measurer = make_measurer(grid, properties, intensity)
    graph = RegionGraph(grid)
    second_reads: dict[NodeId, TaskRef] = {}
    if grid.options["tolerance"]:
        # Neighbors that do not join may still be in one region, by way of other chunks. Only the
        # final labels tell which faces are on a perimeter, so those are measured instead.
        label_grid = copy.copy(grid)
        label_grid.array, second_reads = build_labels(graph)
        label_grid.options = get_label_options(grid.options)
        graph = RegionGraph(label_grid)

    token = tokenize(measurer, intensity)
    rows, open_rows, closed_rows = (f"{name}-{token}" for name in ("rows", "open", "closed"))
    # One task holds the measurer, whose spacing may be large.
    shared = TaskRef(graph.add_task(f"measurer-{token}", (), copy.copy, measurer))
    for leaf in graph.leaves:
        shape = tuple(lengths[i] for lengths, i in zip(grid.chunks, leaf[1:], strict=True))
        extent = _rows.ChunkExtent(grid.get_origin(leaf[1:]), shape, grid.batch_axes)
        inputs = (
            graph.get_chunk(graph.grid.array, leaf),
            None if intensity is None else graph.get_chunk(intensity, leaf),
            second_reads.get(leaf),
            extent,
            graph.grid.options,
            grid.has_palette,
        )
        own = TaskRef(
            graph.add_task(f"measure-{token}", leaf, _rows.measure_chunk, shared, *inputs)
        )
        faces = graph.get_boundary_inputs(leaf)
        graph.add_task(rows, leaf, _rows.remove_inner_faces, shared, own, extent, *faces)
    for node, children in graph.children.items():
        parts = graph.get_results(open_rows, children)
        graph.add_task(rows, node, _rows.merge_rows, shared, parts, graph.get_result("node", node))

    blocks = []
    for node in list_in_label_order(graph, graph.root):
        state = graph.get_result(rows, node), graph.get_result("node", node)
        graph.add_task(open_rows, node, _rows.select_open_rows, *state)
        assignment = graph.assignments[node]
        blocks.append(
            graph.add_task(closed_rows, node, _rows.finalize_rows, shared, *state, *assignment)
        )
    layers = graph.to_layer(blocks[0][0], *([] if intensity is None else [intensity]))
    sample = measure_empty_grid(grid, measurer.properties, intensity)
    return {name: build_column(layers, blocks, name, it.dtype) for name, it in sample.items()}


def get_label_options(options: RegionKeywords) -> RegionKeywords:
    """Return the options under which a grid of labels has the regions that it labels."""
    kept: Any = {
        name: options.get(name) for name in ("connectivity", "threads", "by", "batch_axes")
    }
    return {**DEFAULTS, **kept, "background": 0}


def make_measurer(
    grid: ChunkedGrid, properties: Iterable[str] | None, intensity: da.Array | None
) -> ChunkMeasurer:
    """Return the measurer of one batch item. Raise for a property that cannot be merged."""
    extent = _rows.ChunkExtent((), grid.shape, grid.batch_axes)
    spatial_axes = extent.drop_batch_axes(range(grid.axis_count))
    options = get_label_options(grid.options) if grid.has_palette else grid.options
    return ChunkMeasurer(
        extent.drop_batch_axes(grid.shape),
        np.uint32 if grid.has_palette else grid.array.dtype,
        {**options, "wrap": [it in grid.wrap for it in spatial_axes], "batch_axes": ()},
        grid.adapter.spacing,
        properties,
        None if intensity is None else extent.drop_batch_axes(intensity.shape),
    )


def measure_empty_grid(
    grid: ChunkedGrid, properties: list[str], intensity: da.Array | None
) -> Table:
    """Return a table with the names, order and types of the columns."""

    def make_empty(array: da.Array) -> Any:
        return np.empty((0,) * grid.axis_count + array.shape[grid.axis_count :], array.dtype)

    values = None if intensity is None else make_empty(intensity)
    table = measure(make_empty(grid.array), properties=properties, intensity=values, **grid.options)
    names = {f"batch-{axis}": f"batch-{i}" for i, axis in enumerate(grid.batch_axes)}
    return {names.get(name, name): column for name, column in table.items()}


def list_in_label_order(graph: RegionGraph, node: NodeId) -> list[NodeId]:
    """Return a node and its descendants in preorder, which is the order of their labels."""
    subtrees = (list_in_label_order(graph, child) for child in graph.children.get(node, []))
    return [node, *(descendant for subtree in subtrees for descendant in subtree)]


def build_column(graph: HighLevelGraph, blocks: list[Key], name: str, dtype: Any) -> da.Array:
    """Return one column of the tables in `blocks`, which are in the graph's top layer."""
    top = blocks[0][0]
    layer = f"{name}-{top}"
    tasks: Graph = {
        (layer, i): Task((layer, i), operator.getitem, TaskRef(block), name)
        for i, block in enumerate(blocks)
    }
    extended = HighLevelGraph({**graph.layers, layer: tasks}, {**graph.dependencies, layer: {top}})
    return da.Array(extended, layer, ((np.nan,) * len(blocks),), dtype)
