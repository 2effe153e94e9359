"""Dask arrays, against dask-image on the same chunks and the same workers."""

import logging
from functools import partial

import dask
import dask.array as da
import dask_image.ndmeasure
import numpy as np
import scipy.ndimage
from distributed import Client, LocalCluster, wait

import gridreach
from bench.harness import Case, Trial


def blobs(rng, shape, size):
    """A mask whose features are about `size` cells across. dask-image labels only masks."""
    field = rng.random([length // size + 2 for length in shape], np.float32)
    for axis, length in enumerate(shape):
        below, part = np.divmod(np.arange(length), size)
        weight = np.expand_dims(part / np.float32(size), tuple(range(1, len(shape) - axis)))
        weight = weight.astype(np.float32)
        field = field.take(below, axis) * (1 - weight) + field.take(below + 1, axis) * weight
    return field > 0.55


def workers(stack, processes):
    """A client of worker processes on this machine, with one thread each."""
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}
    cluster = LocalCluster(n_workers=processes, threads_per_worker=1, **quiet)
    return stack.enter_context(Client(stack.enter_context(cluster)))


def chunked(setting, mask, chunk, on_cluster):
    """The mask, in the memory of two worker processes or of this one."""
    if not on_cluster:
        setting.stack.enter_context(dask.config.set(scheduler="synchronous"))
        return da.from_array(mask, chunk, name=False)
    workers(setting.stack, 2)
    path = setting.directory / "mask.npy"
    np.save(path, mask)

    def read(block_info):
        window = tuple(slice(*ends) for ends in block_info[None]["array-location"])
        return np.load(path, mmap_mode="r")[window].copy()

    chunks = da.core.normalize_chunks(chunk, mask.shape)
    grid = da.map_blocks(read, chunks=chunks, meta=mask[:0].copy()).persist()
    wait(grid)
    return grid


def finish(labels, count):
    """Makes every label, and keeps only the greatest."""
    return tuple(map(int, dask.compute(labels.max(), count)))


def label_trial(shape, chunk, size, rank, on_cluster, setting):
    grid = chunked(setting, blobs(setting.rng, shape, size), chunk, on_cluster)
    structure = scipy.ndimage.generate_binary_structure(len(shape), rank)
    return Trial(
        ours=lambda: finish(*gridreach.dask.label(grid, connectivity=rank)),
        peers={"dask-image": lambda: finish(*dask_image.ndmeasure.label(grid, structure))},
        cells=grid.size,
    )


def growth_trial(setting):
    """Ten copies of a mask that is empty along its top edge, against one."""
    mask = blobs(setting.rng, (4096, 4096), 16)
    mask[0] = False
    one = chunked(setting, mask, 1024, on_cluster=False)
    ten = da.concatenate([one] * 10)
    return Trial(
        ours=lambda: finish(*gridreach.dask.label(ten))[1],
        peers={"a tenth of the cells": lambda: finish(*gridreach.dask.label(one))[1]},
        agree=lambda ours, tenth: ours == 10 * tenth,
        cells=ten.size,
    )


def cases():
    inputs = [
        ("blobs 4096² in chunks of 2048², 4 neighbors", (4096, 4096), 2048, 16, 1, False),
        ("blobs 256³ in chunks of 128³, 6 neighbors", (256, 256, 256), 128, 8, 1, False),
        ("blobs 256³ in chunks of 128³, 26 neighbors", (256, 256, 256), 128, 8, 3, True),
        ("blobs 1024² in chunks of 256², 8 neighbors", (1024, 1024), 256, 16, 2, True),
        ("noise 2048² in chunks of 1024², 4 neighbors", (2048, 2048), 1024, 1, 1, True),
    ]
    for work, on_cluster in [("Dask label, one thread", False), ("Dask label, two workers", True)]:
        for name, *arguments, slow in inputs:
            yield Case(
                work, name, partial(label_trial, *arguments, on_cluster), target_ratio=5, slow=slow
            )
    yield Case(
        "Dask label, ten times the cells", "blobs 40960x4096", growth_trial, target_ratio=1 / 12
    )
