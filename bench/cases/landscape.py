"""Landscape metrics, against pylandstats and against the time of a cc3d labeling."""

import json
import sys
import warnings
from functools import partial

import cc3d
import numpy as np
import pylandstats

import gridreach
from bench import ROOT, grids
from bench.harness import GRIDREACH, Case, Process, Trial, shared

CELL_SIZES = {"augusta_nlcd.tif": 30, "newguinea_cover.tif": 300}
#: Our name and pylandstats' for each class metric that both have, except nearest neighbors.
COMMON_METRICS = {
    "ca": "total_area",
    "pland": "proportion_of_landscape",
    "np": "number_of_patches",
    "pd": "patch_density",
    "lpi": "largest_patch_index",
    "tca": "total_core_area",
    "cpland": "core_area_proportion_of_landscape",
    "ndca": "number_of_disjunct_core_areas",
    "te": "total_edge",
    "ed": "edge_density",
    "lsi": "landscape_shape_index",
    "mesh": "effective_mesh_size",
} | {
    f"{ours}_{statistic}": f"{theirs}_{statistic}"
    for ours, theirs in {
        "area": "area",
        "para": "perimeter_area_ratio",
        "shape": "shape_index",
        "frac": "fractal_dimension",
        "core": "core_area",
        "cai": "core_area_index",
        "dcore": "disjunct_core_area",
    }.items()
    for statistic in ("mn", "sd", "cv")
}


def count_patches(grid, size, metrics=None):
    table = gridreach.measure_landscape(grid, spacing=size, nodata=0, metrics=metrics, threads=1)
    return table["np"].sum()


def compare_with_pylandstats(name, metrics, _setting):
    grid, size = grids.real(name), CELL_SIZES[name]

    def run_pylandstats():
        with warnings.catch_warnings(action="ignore"):
            landscape = pylandstats.Landscape(grid, res=(size, size), nodata=0)
            table = landscape.compute_class_metrics_df(metrics=metrics and list(metrics.values()))
        return table["number_of_patches"].sum()

    ours = partial(count_patches, grid, size, metrics)
    return Trial(ours, {"pylandstats": run_pylandstats}, cells=grid.size)


def compare_with_labeling(name, _setting):
    grid = grids.real(name)
    return Trial(
        partial(count_patches, grid, CELL_SIZES[name]),
        {"cc3d": lambda: cc3d.connected_components(grid, connectivity=8, return_N=True)[1]},
        cells=grid.size,
        max_bytes_per_cell=6,
    )


def compare_zones(_setting):
    raster = shared("data/classes/newguinea_cover.tif")
    zones = shared("data/classes/newguinea_ecoregions.gpkg")
    flags = ["--zones", zones, "--metrics", ",".join(COMMON_METRICS), "--json", "--threads", 1]
    ours = Process(
        *(GRIDREACH, "landscape", raster, *flags),
        answer=lambda text: sum(row["np"] for row in json.loads(text)["rows"]),
    )

    def parse_count(text):
        return int(text.split()[-1])  # pylandstats prints a progress bar first.

    script = ROOT / "bench" / "peers" / "pylandstats_zones.py"
    peer = Process(
        sys.executable, script, raster, zones, *COMMON_METRICS.values(), answer=parse_count
    )
    return Trial(ours, {"pylandstats": peer})


def compare_tenfold(has_rare_class, _setting):
    tile = grids.real("augusta_nlcd.tif")
    small, large = np.tile(tile, (1, 2)), np.tile(tile, (5, 4))
    if has_rare_class:
        for grid in (small, large):
            grid[:3, :3] = grid[-3:, -3:] = 200
    return Trial(
        partial(count_patches, large, 30),
        {"a tenth of the cells": partial(count_patches, small, 30)},
        agree=lambda many, few: 9 * few < many < 11 * few,
        cells=large.size,
    )


def cases():
    augusta, new_guinea = CELL_SIZES
    compare = compare_with_pylandstats
    yield Case("all class metrics", augusta, partial(compare, augusta, None), 1000, slow=True)
    for name in CELL_SIZES:
        make = partial(compare, name, COMMON_METRICS)
        yield Case("class metrics without enn", name, make, 30, slow=name == new_guinea)
    make = partial(compare_with_labeling, new_guinea)
    yield Case("all class metrics, in labelings", new_guinea, make, 1 / 20)
    yield Case("class metrics by zone", "22 ecoregions", compare_zones, 10, "command", slow=True)
    for name, has_rare_class in [("Augusta tiled", False), ("a rare class in two corners", True)]:
        make = partial(compare_tenfold, has_rare_class)
        yield Case("landscape, ten times the cells", name, make, 1 / 12)
