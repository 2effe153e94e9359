"""`sieve` and `fill_holes` on chunks: record each chunk, merge the records, and write each chunk.

The extension implements all three steps. This module adds the halos and builds the graph.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import List, Task, TaskRef

from gridreach import _core, _sieve
from gridreach._adapter import GridResult
from gridreach._arguments import Array
from gridreach._region_arguments import Class, RegionArguments, RegionKeywords
from gridreach._spacing import Spacing
from gridreach.dask._graph import RegionGraph, build_labels
from gridreach.dask._input import ChunkedGrid
from gridreach.dask._reread import Graph, clone_tasks
from gridreach.dask._table import build_table


def sieve(
    grid: Any,
    min_size: int = 0,
    *,
    largest: int | None = None,
    per_class: bool = False,
    where: _sieve.Where | None = None,
    clear_border: bool = False,
    seeds: Any = None,
    fill: _sieve.Fill = None,
    spacing: Spacing | None = None,
    intensity: Any = None,
    **options: Unpack[RegionKeywords],
) -> GridResult:
    """Remove the regions that fail any of the given criteria.

    Each chunk is read twice, and with `where` also by `label` and `measure`. One task holds the
    regions of all chunks, and their adjacencies if neighbors fill them.

    Parameters
    ----------
    grid, **options
        As for `count`. The cells must be booleans, integers, float32 or float64.
    min_size, largest, per_class, where, clear_border, seeds, fill, spacing, intensity
        As for `gridreach.sieve`. `where` takes the properties that `measure` has for chunks.

    Returns
    -------
    dask.array.Array, or a DataArray of one for a DataArray
        The result of `gridreach.sieve`, with the grid's chunks.

    Examples
    --------
    >>> import dask.array as da
    >>> grid = da.from_array(np.array([[1, 1, 0, 1]]), chunks=1)
    >>> gridreach.dask.sieve(grid, 2, background=0).compute()
    array([[1, 1, 0, 0]])
    """
    chunked = ChunkedGrid(grid, options, spacing)
    points, seed_mask, rejected = None, None, None
    if seeds is not None and _sieve.is_seed_mask(seeds, chunked.adapter):
        seed_mask = chunked.align("seeds", seeds)
    elif seeds is not None:
        rows = _sieve.as_seed_points(seeds, chunked.adapter)
        points = np.array(rows, np.int64).reshape(-1, chunked.axis_count)
        if ((points < 0) | (points >= chunked.shape)).any():
            raise ValueError(f"seeds: a point is not an index of the shape {chunked.shape}")
    if ranges := _sieve.as_property_ranges(where, spacing, intensity, chunked.adapter):
        rejected = build_rejected_mask(chunked, ranges, intensity)
    criteria = _sieve.as_criteria(min_size, largest, per_class, clear_border, fill)
    rule = Rule(criteria, _sieve.get_fill_value(fill), has_seeds=seeds is not None)
    return build_result(chunked, rule, points, seed_mask, rejected)


def fill_holes(
    grid: Any, *, max_size: int | None = None, **options: Unpack[RegionKeywords]
) -> GridResult:
    """Fill the holes of a mask, or of each id of a label image, reading each chunk twice.

    Parameters
    ----------
    grid, **options
        As for `sieve`.
    max_size
        As for `gridreach.fill_holes`.

    Returns
    -------
    dask.array.Array, or a DataArray of one for a DataArray
        The result of `gridreach.fill_holes`, with the grid's chunks.

    Examples
    --------
    >>> import dask.array as da
    >>> grid = da.from_array(np.array([0, 4, 0, 0, 4]), chunks=2)
    >>> gridreach.dask.fill_holes(grid).compute()
    array([0, 4, 4, 4, 4])
    """
    return build_result(ChunkedGrid(grid, options), Rule(max_size=max_size), None, None, None)


@dataclass(frozen=True)
class Rule:
    """The picklable arguments of `sieve`, or of `fill_holes` if there are no `criteria`."""

    criteria: dict[str, Any] | None = None
    fill: Class | None = None
    has_seeds: bool = False
    max_size: int | None = None


@dataclass(frozen=True)
class Job:
    """The steps for one batch index. Each block has a halo, and length 1 on the batch axes."""

    rule: Rule
    #: These and all indices below omit the batch axes.
    options: RegionKeywords
    shape: tuple[int, ...]
    batch_axes: tuple[int, ...]

    def bind_chunk(
        self, block: Array, origin: Sequence[int], points: Any = (), seed_block: Array | None = None
    ) -> tuple[_core.SieveChunk, RegionArguments]:
        """Return the extension's object for a block, and the block's converted arguments."""
        rule = self.rule
        cells = block.squeeze(self.batch_axes)
        arguments = RegionArguments(cells, self.options, fill=rule.fill, is_chunk=True)
        if seed_block is not None:
            seed_block = _sieve.as_seed_mask(seed_block.squeeze(self.batch_axes))
        core_rule = (
            _sieve.make_hole_options(rule.max_size)
            if rule.criteria is None
            else _core.SieveOptions(
                **rule.criteria,
                fill=arguments.fill,
                seed_points=points if rule.has_seeds else None,
                seed_mask=seed_block,
                where=(),
                spacing=arguments.grid.spacing,
                intensity=None,
            )
        )
        chunk = _core.SieveChunk(arguments.cells, arguments.options, core_rule, self.shape, origin)
        return chunk, arguments

    def record_chunk(
        self,
        block: Array,
        origin: Sequence[int],
        points: Any,
        seed_block: Array | None,
        rejected: Array | None,
    ) -> bytes:
        """Scan a block."""
        chunk = self.bind_chunk(block, origin, points, seed_block)[0]
        return chunk.record(None if rejected is None else rejected.squeeze(self.batch_axes))

    def merge_records(
        self, records: Sequence[bytes], chunk_counts: Sequence[int], sample: Array
    ) -> list[bytes]:
        """Return each chunk's replacement table. `sample` is any block of the grid's type."""
        return self.bind_chunk(sample, [0] * len(self.shape))[0].merge(records, chunk_counts)

    def write_chunk(
        self, block: Array, origin: Sequence[int], table: bytes, lengths: Sequence[int]
    ) -> Array:
        """Return the result for a block, cropped to the `lengths` of its chunk."""
        chunk, arguments = self.bind_chunk(block, origin)
        result = _sieve.allocate_result(arguments, self.options)
        chunk.write(table, result)
        if self.options["value_range"] is None:
            result = arguments.decode_grid(result)
        return result.reshape(block.shape)[tuple(slice(-length, None) for length in lengths)]


def copy_last_layer(block: Array, axis: int) -> Array:
    """Return a copy, so that the block can be released."""
    return block[(*[slice(None)] * axis, slice(-1, None))].copy()


def prepend_layer(
    block: Array, layer: Array, axis: int, is_periodic: bool, block_id: Any = None
) -> Array:
    """Return the block with the layer before it, unless it is the first on a bounded axis."""
    if block_id[axis] == 0 and not is_periodic:
        return block
    is_masked = hasattr(block, "mask") or hasattr(layer, "mask")
    concatenate: Any = np.ma.concatenate if is_masked else np.concatenate
    return concatenate([layer, block], axis)  # type: ignore[no-any-return]


def add_halos(array: da.Array, grid: ChunkedGrid) -> da.Array:
    """Prepend to each block the previous block's last layer on each spatial axis."""
    array = array.rechunk(dict.fromkeys(grid.batch_axes, 1))
    for axis, count in enumerate(array.numblocks):
        is_periodic = axis in grid.wrap
        if axis in grid.batch_axes or (count == 1 and not is_periodic):
            continue
        before, lengths, after = array.chunks[:axis], array.chunks[axis], array.chunks[axis + 1 :]
        meta = da.utils.meta_from_array(array)
        layers = array.map_blocks(
            copy_last_layer, axis, chunks=(*before, (1,) * count, *after), meta=meta
        )
        previous = [count - 1 if is_periodic else 0, *range(count - 1)]
        lengths = tuple(length + (i > 0 or is_periodic) for i, length in enumerate(lengths))
        array = array.map_blocks(
            prepend_layer,
            layers.blocks[(*[slice(None)] * axis, previous)],
            axis,
            is_periodic,
            chunks=(*before, lengths, *after),
            meta=meta,
        )
    return array


def list_rejected_labels(table: dict[str, Array], ranges: Sequence[_sieve.NamedRange]) -> Array:
    """Return for each label, from 0 on, whether a property lies outside its range."""
    is_rejected = np.zeros(len(table["label"]) + 1, bool)
    for name, low, high in ranges:
        column = table[name]
        is_inside = (column >= (-np.inf if low is None else low)) & (
            column <= (np.inf if high is None else high)
        )
        is_rejected[table["label"][~is_inside]] = True
    return is_rejected


def look_up_labels(labels: Array, table: Array) -> Array:
    """Return the entry of `table` for each label."""
    return table[labels]


def build_rejected_mask(
    grid: ChunkedGrid, ranges: Sequence[_sieve.NamedRange], intensity: Any
) -> da.Array:
    """Return the mask of the regions that fail `where`."""
    if intensity is not None:
        intensity = grid.align("intensity", intensity, channels=True)
    properties = dict.fromkeys(["label", *(name.partition("-")[0] for name, _, _ in ranges)])
    table = build_table(grid, list(properties), intensity)
    for name, _, _ in ranges:
        if name not in table:
            raise ValueError(f"where: {name} is not a single column; use one of {list(table)}")
    is_rejected = delayed(list_rejected_labels, pure=True)(table, ranges)
    labels = build_labels(RegionGraph(grid))[0]
    return labels.map_blocks(look_up_labels, is_rejected, meta=np.empty(0, bool))  # type: ignore[no-any-return]


def make_job(grid: ChunkedGrid, rule: Rule, spatial_axes: list[int], sample: Array) -> Job:
    """Return the job for one batch index, and validate its arguments on `sample`."""
    if grid.has_palette or grid.array.dtype.char == "e":
        raise TypeError(
            "grid: chunks must hold booleans, integers, float32 or float64, with no channel_axis; "
            f"got {grid.array.dtype}"
        )
    wrap = [spatial_axes.index(axis) for axis in grid.wrap]
    options: RegionKeywords = {**grid.options, "wrap": wrap, "batch_axes": ()}
    shape = tuple(grid.shape[axis] for axis in spatial_axes)
    job = Job(rule, options, shape, grid.batch_axes)
    job.merge_records([], [0] * len(shape), sample)
    return job


def build_result(
    grid: ChunkedGrid,
    rule: Rule,
    points: Array | None,
    seed_mask: da.Array | None,
    rejected: da.Array | None,
) -> GridResult:
    """Return the lazy result in the input's container."""
    spatial_axes = [axis for axis in range(grid.axis_count) if axis not in grid.batch_axes]
    sample = np.zeros((1,) * grid.array.ndim, grid.array.dtype)
    job = make_job(grid, rule, spatial_axes, sample)
    is_mask = grid.options["value_range"] is not None
    result = grid.array.astype(bool) if is_mask else grid.array
    if result.size > 0:
        result = build_graph(grid, job, spatial_axes, sample, points, [seed_mask, rejected])
    if is_mask:
        return grid.adapter.wrap_mask(result)  # type: ignore[arg-type]
    return grid.adapter.wrap_values(result, rule.fill)


def build_graph(
    grid: ChunkedGrid,
    job: Job,
    spatial_axes: list[int],
    sample: Array,
    points: Array | None,
    masks: list[da.Array | None],
) -> da.Array:
    """Return the result with the grid's chunks. `masks` are the seeds and the rejected cells."""
    token = tokenize(grid.array, job, points, masks)
    name, merged_key = f"gridreach-sieve-{token}", f"gridreach-sieve-merged-{token}"
    chunks = grid.array.rechunk(dict.fromkeys(grid.batch_axes, 1)).chunks
    origins = [np.cumsum([0, *lengths]).tolist() for lengths in chunks]
    blocks = add_halos(grid.array, grid)
    masks = [None if mask is None else add_halos(mask, grid) for mask in masks]
    graph: Graph
    graph, reread_keys = clone_tasks(blocks, merged_key, token)

    def add_task(key: Any, function: Any, *arguments: Any) -> TaskRef:
        graph[key] = Task(key, function, *arguments)
        return TaskRef(key)

    records: dict[tuple[int, ...], list[TaskRef]] = {}
    for index in np.ndindex(blocks.numblocks):
        begin, end = ([it[i + k] for it, i in zip(origins, index, strict=True)] for k in (0, 1))
        origin = [begin[axis] for axis in spatial_axes]
        own_points = []
        if points is not None:
            is_own = ((points >= begin) & (points < end)).all(axis=1)
            own_points = points[is_own][:, spatial_axes].tolist()
        block_key = (blocks.name, *index)
        mask_blocks = [None if mask is None else TaskRef((mask.name, *index)) for mask in masks]
        inputs = TaskRef(block_key), origin, own_points, *mask_blocks
        item = tuple(index[axis] for axis in grid.batch_axes)
        item_records = records.setdefault(item, [])
        tables = TaskRef((f"{name}-merge", *item, 0))
        table = add_task((f"{name}-table", *index), operator.getitem, tables, len(item_records))
        item_records.append(add_task((f"{name}-record", *index), job.record_chunk, *inputs))
        block = TaskRef(reread_keys.get(block_key, block_key))
        add_task((name, *index), job.write_chunk, block, origin, table, np.subtract(end, begin))
    counts = [blocks.numblocks[axis] for axis in spatial_axes]
    merges = [
        add_task((f"{name}-merge", *item, 0), job.merge_records, List(*refs), counts, sample)
        for item, refs in records.items()
    ]
    add_task(merged_key, len, List(*merges))

    dependencies: list[Any] = [blocks, *(mask for mask in masks if mask is not None)]
    layers = HighLevelGraph.from_collections(name, graph, dependencies=dependencies)
    is_mask = grid.options["value_range"] is not None
    meta = np.empty(0, bool) if is_mask else da.utils.meta_from_array(grid.array)
    return da.Array(layers, name, chunks, meta=meta).rechunk(grid.chunks)  # type: ignore[no-any-return]
