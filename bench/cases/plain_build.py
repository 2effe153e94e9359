"""A build without Highway must still beat cc3d. These cases exist only in such a build."""

from functools import partial

import cc3d
import numpy as np

import gridreach
from bench.cases.chunked import blobs
from bench.harness import Case, Trial

INPUTS = {
    "blobs of 4 classes": lambda rng, shape: sum(blobs(rng, shape, 24).view("u1") for _ in "123"),
    "noise of 3 classes": lambda rng, shape: rng.integers(1, 4, shape, np.uint8),
    "a mask": lambda rng, shape: blobs(rng, shape, 12),
}


def label_trial(make, shape, neighbors, setting):
    grid = make(setting.rng, shape)
    return Trial(
        ours=lambda: gridreach.label(grid, connectivity=neighbors, background=0, threads=1)[1],
        peers={
            "cc3d": lambda: cc3d.connected_components(grid, connectivity=neighbors, return_N=True)[
                1
            ]
        },
        cells=grid.size,
    )


def cases():
    if gridreach.build_info()["simd_targets"] != ["none"]:
        return
    for name, make in INPUTS.items():
        for neighbors in (4, 8, 6, 26):
            shape = (2048, 2048) if neighbors in (4, 8) else (160, 160, 160)
            trial = partial(label_trial, make, shape, neighbors)
            yield Case(
                "label without Highway", f"{name}, {neighbors} neighbors", trial, target_ratio=1
            )
