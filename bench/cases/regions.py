"""`label` and `count` in memory, against cc3d and, on masks, OpenCV."""

from functools import partial

import cc3d
import cv2
import numpy as np

import gridreach
from bench import grids
from bench.harness import Case, Driver, Trial, driver, make_bandwidth_bound

cv2.setNumThreads(1)

LAND_COVER = ("augusta_nlcd.tif", "corine_100m.tif", "newguinea_cover.tif", "podlasie_cci.tif")
MASKS = ("bin_feyn.tif", "bin_patent.png", "bin_world.tif")
VOLUMES = ("aal.npy", "aicha.npy", "natbrainlab.npy", "connectomics.npy.gz")
DTYPES = ("int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64")


def labeling_peers(grid, neighbors):
    is_mask = grid.dtype == bool

    def with_cc3d():
        return cc3d.connected_components(
            grid, connectivity=neighbors, return_N=True, binary_image=is_mask
        )[1]

    def with_opencv():
        return cv2.connectedComponents(grid.view(np.uint8), connectivity=neighbors)[0] - 1

    return {"cc3d": with_cc3d} | ({"OpenCV": with_opencv} if is_mask and grid.ndim == 2 else {})


def in_python(job, grid, neighbors, threads=1):
    options = {
        "connectivity": neighbors,
        "background": None if grid.all() else 0,
        "threads": threads,
    }
    if job == "count":
        return partial(gridreach.count, grid, **options)
    return lambda: gridreach.label(grid, **options)[1]


def in_cpp(job, grid, neighbors, directory):
    grid.tofile(directory / "cells")
    return Driver(driver("regions"), job, directory / "cells", grid.dtype, neighbors, *grid.shape)


def make_trial(job, make_grid, neighbors, interface, max_bytes, setting):
    grid = make_grid(setting.rng)
    return Trial(
        ours=in_python(job, grid, neighbors)
        if interface == "Python"
        else in_cpp(job, grid, neighbors, setting.directory),
        peers=labeling_peers(grid, neighbors),
        bandwidth_bound=make_bandwidth_bound(grid, np.uint32 if job == "label" else None),
        cells=grid.size,
        max_bytes_per_cell=max_bytes,
        free_bytes=4 * grid.size if job == "label" else 0,
    )


def rows(kind, name, make_grid, target_ratios, jobs=("label", "count"), **how):
    """`target_ratios` has the targets of `label` and `count` for each number of neighbors."""
    interface, max_bytes = how.pop("interface", "Python"), how.pop("max_bytes", None)
    for neighbors, job_targets in target_ratios.items():
        for job, target_ratio in zip(jobs, job_targets, strict=False):
            make = partial(make_trial, job, make_grid, neighbors, interface, max_bytes)
            yield Case(
                f"{job}, {kind}",
                f"{name}, {neighbors} neighbors",
                make,
                target_ratio,
                interface,
                **how,
            )


def flat(label_target, count_target):
    return dict.fromkeys((4, 8), (label_target, count_target))


def fixed(load, *arguments):
    return lambda rng: load(*arguments)


def square(make, side, convert=np.asarray):
    return lambda rng: convert(make(rng, (side, side)))


def real_cases():
    for name in LAND_COVER:
        max_bytes = 1 if "newguinea" in name else None
        yield from rows(
            "land cover", name, fixed(grids.real, name), flat(4, 8), max_bytes=max_bytes
        )
    for name in MASKS:
        yield from rows("masks", name, fixed(grids.real_mask, name), flat(3, 8))
    for name in VOLUMES:
        target_ratios = {6: (3, 3), 18: (2, 2), 26: (2, 2)}
        max_bytes = None
        if "connectomics" in name:
            target_ratios, max_bytes = {6: (3, 3), 18: (2,), 26: (3, 2)}, 1
        yield from rows(
            "volumes", name, fixed(grids.volume, name), target_ratios, max_bytes=max_bytes
        )


def generated_cases():
    for side in (2048, 8192, 16384):
        yield from rows(
            "blobs", f"{side}²", square(grids.blobs, side), flat(4, 8), slow=side > 8192
        )
    yield from rows("noise", "2048²", square(grids.noise, 2048), flat(5, 8))
    for side in (12, 64, 256):
        yield from rows("small grids", f"noise {side}²", square(grids.noise, side), flat(2, 2))
    for name, make in (("blobs", grids.blobs), ("noise", partial(grids.noise, classes=2))):
        mask = square(make, 2048, lambda grid: grid == 1)
        yield from rows("generated masks", f"{name} 2048²", mask, flat(2, 2))
    for dtype in ("uint32", "uint64"):
        cells = partial(grids.voronoi, shape=(256,) * 3, dtype=dtype)
        yield from rows("volumes", f"Voronoi 256³ {dtype}", cells, {6: (3, 3), 26: (3, 2)})
    speckle = partial(grids.noise, shape=(128,) * 3)
    yield from rows("volumes", "noise 128³", speckle, {6: (3, 3), 18: (2, 2), 26: (2, 2)})


def awkward_cases():
    for name in grids.PATTERNS:
        yield from rows("patterns", f"{name} 2048²", fixed(grids.pattern, name, 2048), flat(2, 2))
    for shape in ((400_000, 5), (5, 400_000)):
        name = "noise {} x {}".format(*shape)
        yield from rows("patterns", name, partial(grids.noise, shape=shape), flat(2, 2))
    layouts = {name: partial(np.asarray, dtype=name) for name in DTYPES} | {
        "Fortran order": np.asfortranarray,
        "every other column": lambda grid: grid[:, ::2],
        "reversed": lambda grid: grid[::-1, ::-1],
    }
    for name, convert in layouts.items():
        blobs = square(grids.blobs, 2048, convert)
        yield from rows("types and layouts", f"blobs 2048², {name}", blobs, {8: (2,)})
    by_columns = square(grids.noise, 2048, np.asfortranarray)
    yield from rows(
        "types and layouts", "noise 2048², Fortran order", by_columns, flat(2, 2), ("label",)
    )


def cpp_cases():
    for name, make_grid, target_ratios in (
        ("noise 12²", square(grids.noise, 12), (2, 2)),
        ("noise 2048²", square(grids.noise, 2048), (5, 8)),
        ("blobs 4096²", square(grids.blobs, 4096), (4, 8)),
        ("augusta_nlcd.tif", fixed(grids.real, "augusta_nlcd.tif"), (4, 8)),
    ):
        yield from rows("2D", name, make_grid, {8: target_ratios}, interface="C++")


def cases():
    yield from real_cases()
    yield from generated_cases()
    yield from awkward_cases()
    yield from cpp_cases()
