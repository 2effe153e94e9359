"""The other region options and jobs in memory, against cc3d, and all of them on threads."""

from functools import partial

import cc3d
import numpy as np

import gridreach
from bench import grids
from bench.cases.regions import LAND_COVER, fixed, square
from bench.harness import Case, Trial, make_bandwidth_bound

OURS = {"background": 0, "threads": 1}
MIN_SIZE = 10


def labels_of(grid, neighbors=4, **options):
    return cc3d.connected_components(grid, connectivity=neighbors, return_N=True, **options)


def count_with_same(grid):
    group = np.unique(grid[grid > 0])[:3]
    table = np.arange(256, dtype=np.uint8)
    table[group] = group[0]
    return Trial(
        ours=partial(gridreach.count, grid, same=[group.tolist()], **OURS),
        peers={"table, then cc3d": lambda: labels_of(table.take(grid))[1]},
        bandwidth_bound=make_bandwidth_bound(grid),
        cells=grid.size,
    )


def label_with(our_options, their_options, neighbors, grid):
    return Trial(
        ours=lambda: gridreach.label(grid, connectivity=neighbors, **our_options, **OURS)[1],
        peers={"cc3d": lambda: labels_of(grid, neighbors, **their_options)[1]},
        bandwidth_bound=make_bandwidth_bound(grid, np.uint32),
        cells=grid.size,
    )


def measure(grid):
    def with_cc3d():
        return cc3d.statistics(labels_of(grid)[0], no_slice_conversion=True)["voxel_counts"][1:]

    return Trial(
        ours=lambda: gridreach.measure(grid, **OURS)["size"],
        peers={"cc3d": with_cc3d},
        agree=np.array_equal,
        bandwidth_bound=make_bandwidth_bound(grid),
        cells=grid.size,
    )


def contacts(grid):
    return Trial(
        ours=lambda: len(gridreach.contacts(grid, **OURS)["a"]),
        peers={"cc3d": lambda: len(cc3d.contacts(labels_of(grid)[0], connectivity=4))},
        bandwidth_bound=make_bandwidth_bound(grid),
        cells=grid.size,
    )


def sieve(fill, grid):
    """cc3d's dust only erases, so fill="neighbor" does more: it also finds the neighbors."""

    def agree(ours, dusted):
        return np.array_equal(ours, dusted) if fill == 0 else (ours == dusted)[dusted != 0].all()

    return Trial(
        ours=partial(gridreach.sieve, grid, MIN_SIZE, fill=fill, **OURS),
        peers={"cc3d": partial(cc3d.dust, grid, MIN_SIZE, connectivity=4)},
        agree=agree,
        bandwidth_bound=make_bandwidth_bound(grid, grid.dtype),
        cells=grid.size,
    )


def on_threads(job, threads, grid):
    run = {
        "label": lambda **options: gridreach.label(grid, **options)[1],
        "count": partial(gridreach.count, grid),
        "measure": lambda **options: len(gridreach.measure(grid, **options)["size"]),
    }[job]
    return Trial(
        ours=partial(run, threads=threads),
        peers={"one thread": partial(run, threads=1)},
        cells=grid.size,
    )


def case(work, name, make_trial, make_grid, target_ratio):
    return Case(work, name, lambda setting: make_trial(make_grid(setting.rng)), target_ratio)


# Values stay far from 0: cc3d lets its background join values within the tolerance of it.
def heights(rng, shape):
    return (grids.smooth(rng, shape) * 40 + 1000).astype(np.uint16)


def option_cases():
    cube = (160,) * 3
    for name, make_grid, neighbors in (
        ("heights 2048²", square(heights, 2048), 4),
        ("heights 2048²", square(heights, 2048), 8),
        ("heights 160³", partial(heights, shape=cube), 26),
        # With 8 neighbors, cc3d 4.1.1 joins too much on noise, so its answer cannot be compared.
        ("noise 2048²", square(partial(grids.noise, classes=8), 2048, lambda grid: grid + 9), 4),
    ):
        trial = partial(label_with, {"tolerance": 1}, {"delta": 1}, neighbors)
        yield case("label with tolerance", f"{name}, {neighbors} neighbors", trial, make_grid, 2)
    for name, make_grid, neighbors in (
        ("blobs 2048²", square(grids.blobs, 2048), 4),
        ("noise 2048²", square(grids.noise, 2048), 8),
        ("blobs 160³", partial(grids.blobs, shape=cube), 6),
    ):
        trial = partial(label_with, {"wrap": True}, {"periodic_boundary": True}, neighbors)
        yield case("label with wrap", f"{name}, {neighbors} neighbors", trial, make_grid, 2)


def thread_cases():
    for job in ("label", "count", "measure"):
        for name, make_grid in (
            ("blobs 8192²", square(grids.blobs, 8192)),
            ("newguinea_cover.tif", fixed(grids.real, "newguinea_cover.tif")),
            ("noise 2048²", square(grids.noise, 2048)),
        ):
            yield case(
                "regions on two threads",
                f"{job}, {name}",
                partial(on_threads, job, 2),
                make_grid,
                1.6,
            )
    for side in (64, 512, 1024, 1536, 2048):
        trial = partial(on_threads, "label", None)
        # Below the size at which threads start, both run the same code: allow for noise.
        yield case(
            "regions on default threads",
            f"label, blobs {side}²",
            trial,
            square(grids.blobs, side),
            0.95,
        )


def cases():
    for name in LAND_COVER:
        cover = fixed(grids.real, name)
        yield case("count with same", name, count_with_same, cover, 10)
        yield case("measure", name, measure, cover, 8)
        yield case("contacts", name, contacts, cover, 8)
        yield case("sieve, erasing", name, partial(sieve, 0), cover, 8)
        yield case("sieve, into neighbors", name, partial(sieve, "neighbor"), cover, 8)
    yield from option_cases()
    yield from thread_cases()
