"""The bottleneck, the band in volumes and on real models, and a window of a large mosaic."""

import json
import subprocess
from functools import partial

import cc3d
import numpy as np
import rasterio
from rasterio import Affine

import gridreach
from bench import grids, terrains
from bench.cases.band import measure_median
from bench.harness import GRIDREACH, Case, Process, Trial, shared

MODELS = ["N44W072.hgt", "bijou_gully.asc", "luxembourg.tif", "marsh.asc"]
MODELS += ["olinda.tif", "texas.tif", "whitebox.tif", "zion.tif"]


def label_all_neighbors(inside):
    return cc3d.connected_components(inside, connectivity=3**inside.ndim - 1)


def connects(inside, stops):
    """Whether one region holds all the stops or, without stops, touches both faces of axis 0."""
    labels = label_all_neighbors(inside)
    if stops is None:
        return np.intersect1d(labels[0], labels[-1]).any()
    labels = labels[tuple(stops.T)]
    return labels[0] > 0 and (labels == labels[0]).all()


def make_trial(grid, jobs, inside, check, max_bytes=None):
    return Trial(
        ours=measure_median(jobs),
        peers={"one cc3d labeling": partial(label_all_neighbors, inside)},
        agree=None,
        check=check,
        cells=grid.size,
        max_bytes_per_cell=max_bytes,
    )


def make_bottleneck_trial(grid, placements):
    """A placement is stops, or None for the faces of axis 0."""
    jobs = [
        partial(
            gridreach.find_bottleneck, grid, stops, across=0 if stops is None else None, threads=1
        )
        for stops in placements
    ]

    def check(found):
        stops = placements[0]
        return connects(grid <= found.level, stops) and not connects(grid < found.level, stops)

    return make_trial(grid, jobs, grid <= jobs[0]().level, check, max_bytes=3)


def make_band_trial(grid, placements, nodata=None):
    jobs = [
        partial(gridreach.narrowest_band, grid, at, nodata=nodata, threads=1) for at in placements
    ]

    def select_cells(band):
        return (grid >= band.low) & (grid <= band.high) & (grid != nodata)

    def check(band):
        inside, stops = select_cells(band), placements[0]
        is_tight = not any(connects(inside & (grid != end), stops) for end in band[:2])
        return is_tight and connects(inside, stops)

    return make_trial(grid, jobs, select_cells(jobs[0]()), check)


def between_faces(side, setting):
    return make_bottleneck_trial(grids.smooth(setting.rng, (side,) * 3), [None])


def between_valleys(dtype, setting):
    """Low stops, so that the level is a pass between them and not one of their own elevations."""
    grid = terrains.fractal(setting.seed, 3601, dtype)
    placements = []
    while len(placements) < 5:
        cells = terrains.random_stops(setting.rng, grid, 20)
        stops = cells[np.argsort(grid[tuple(cells.T)])[:3]]
        if gridreach.find_bottleneck(grid, stops).level > grid[tuple(stops.T)].max():
            placements.append(stops)
    return make_bottleneck_trial(grid, placements)


def in_volume(side, setting):
    grid = grids.smooth(setting.rng, (side,) * 3)
    return make_band_trial(grid, [terrains.level_stops(setting.rng, grid, 5) for _ in range(5)])


def on_real_model(name, setting):
    with rasterio.open(shared(f"data/dem/{name}")) as raster:
        cells, nodata = raster.read(1, masked=True), raster.nodata
    # Stops lie in the largest region with data, so that a band exists.
    labels = label_all_neighbors(~np.ma.getmaskarray(cells) & np.isfinite(cells.data))
    usable = np.where(labels == np.bincount(labels[labels > 0]).argmax(), cells.data, np.nan)
    placements = [terrains.level_stops(setting.rng, usable, 2 + index % 4) for index in range(21)]
    return make_band_trial(cells.data, placements, nodata)


def on_mosaic(setting):
    """A route between stops 9 km apart, on 10 x 10 copies of an SRTM tile and on the one tile."""
    source = shared("data/dem/N44W072.hgt")
    with rasterio.open(source) as raster:
        cells, profile = raster.read(), raster.profile | {"driver": "GTiff"}
    tiles = []
    for row, column in np.ndindex(10, 10):
        shift = Affine.translation(1200 * (column - 5), 1200 * (row - 5))
        tiles.append(setting.directory / f"tile_{row}_{column}.tif")
        with rasterio.open(
            tiles[-1], "w", **profile | {"transform": profile["transform"] @ shift}
        ) as tile:
            tile.write(cells)
    mosaic = setting.directory / "mosaic.vrt"
    subprocess.run(["gdalbuildvrt", "-q", mosaic, *tiles], check=True)

    def make_process(model):
        stops = ["--stop=-71.55,44.45", "--stop=-71.47,44.51"]
        flags = ["--plan", "--json", "--threads=1", "--max-memory=256M"]
        return Process(
            GRIDREACH,
            "band",
            model,
            *stops,
            *flags,
            answer=lambda text: json.loads(text)["route"]["length"],
        )

    return Trial(
        ours=make_process(mosaic), peers={"one tile": make_process(tiles[55])}, agree=np.isclose
    )


def cases():
    for side in 256, 512:
        name = f"smooth {side}³ float32"
        yield Case("bottleneck, faces", name, partial(between_faces, side), 1 / 3, slow=side > 256)
        yield Case("band, volume", name, partial(in_volume, side), 1 / 6, slow=side > 256)
    for dtype in "int16", "float32":
        yield Case("bottleneck, points", f"3601² {dtype}", partial(between_valleys, dtype), 1 / 3)
    for name in MODELS:
        yield Case("band, real models", name, partial(on_real_model, name), 1 / 2)
    yield Case("route, mosaic", "10 x 10 SRTM tiles", on_mosaic, 1 / 2, "command")
