"""The narrowest band: on terrain, on inputs made to be hard, and as the postman puzzle."""

import ctypes
import functools
import statistics
import subprocess
import time
from functools import partial

import cc3d
import numpy as np

import gridreach
from bench import BUILD, band_programs, terrains
from bench.harness import (
    GRIDREACH,
    Case,
    Process,
    Timed,
    Trial,
    driver,
    make_bandwidth_bound,
    shared,
)

# Lets Python call the outside link-cut program's solver, with no text in between.
LINK_CUT_ENTRY = """
extern "C" void narrowest(int rows, int columns, float* cells, int count, int* stops, float* band) {
  double least = 1e300;
  for (auto [low, high] : minimalBands<float>(rows, columns, cells, {stops, stops + count}, -3e38F))
    if (double(high) - low < least) least = double(high) - low, band[0] = low, band[1] = high;
}
"""


@functools.cache
def link_cut_library():
    source, library = shared("oracles/link_cut.cpp"), BUILD / "bench" / "outside_link_cut.so"
    if not library.exists():
        flags = ["-std=c++23", "-O3", "-shared", "-fPIC", "-DLINK_CUT_NO_MAIN", "-include", source]
        command = ["c++", *flags, "-x", "c++", "-", "-o", library]
        subprocess.run(command, input=LINK_CUT_ENTRY.encode(), check=True)
    return ctypes.CDLL(str(library))


def link_cut(grid, stops):
    """The peer's (low, high). float32 holds every altitude used here exactly."""
    solver = link_cut_library().narrowest
    cells = np.nan_to_num(grid.astype(np.float32, order="C"), nan=-3e38)
    indices = np.ravel_multi_index(tuple(stops.T), grid.shape).astype(np.int32)
    band = np.zeros(2, np.float32)

    def solve():
        solver(*grid.shape, cells.ctypes, len(indices), indices.ctypes, band.ctypes)
        return tuple(band.tolist())

    return solve


def make_band_job(grid, stops, threads=1):
    return lambda: gridreach.narrowest_band(grid, stops, threads=threads)[:2]


def make_level_terrain(rng, side, dtype=np.float32, count=5, order="C"):
    grid = np.asarray(terrains.fractal(int(rng.integers(1000)), side, dtype), order=order)
    return grid, terrains.level_stops(rng, grid, count)


def against_link_cut(make, setting, max_bytes=None):
    grid, stops = make(setting.rng)
    return Trial(
        ours=make_band_job(grid, stops),
        peers={"link-cut": link_cut(grid, stops)},
        bandwidth_bound=make_bandwidth_bound(grid),
        cells=grid.size,
        max_bytes_per_cell=max_bytes,
    )


def label_within(grid, low, high):
    return cc3d.connected_components((grid >= low) & (grid <= high), connectivity=8)


def is_tight(grid, stops, band):
    """Whether the band joins the stops, and neither of its ends can be left out."""

    def joins(low, high):
        labels = label_within(grid, low, high)[tuple(stops.T)]
        return labels[0] > 0 and (labels == labels[0]).all()

    low, high = np.float32(band)
    narrower = (np.nextafter(low, np.inf), high), (low, np.nextafter(high, -np.inf))
    return joins(low, high) and not any(joins(*ends) for ends in narrower)


def measure_median(implementations):
    """Times each once, and answers with the first one's answer."""

    def timed(implementation):
        start = time.perf_counter()
        answer = implementation()
        return time.perf_counter() - start, answer

    def run():
        seconds, answers = zip(*map(timed, implementations), strict=True)
        return Timed(statistics.median(seconds), answers[0])

    return run


def against_labeling(side, dtype, draw_stops, count, setting):
    grid = terrains.fractal(setting.seed, side, dtype)
    placements = [draw_stops(setting.rng, grid, count) for _ in range(5)]
    low, high = make_band_job(grid, placements[0])()
    inside = (grid >= low) & (grid <= high)
    return Trial(
        ours=measure_median([make_band_job(grid, stops) for stops in placements]),
        peers={"one cc3d labeling": lambda: cc3d.connected_components(inside, connectivity=8)},
        agree=None,
        check=partial(is_tight, grid, placements[0]),
        bandwidth_bound=make_bandwidth_bound(grid),
        cells=grid.size,
        max_bytes_per_cell=3,
    )


def nearby_stops(setting):
    """Against stops whose own range joins them too, but only across the whole model."""
    grid = terrains.fractal(setting.seed, 10_000, np.float32)
    corner = setting.rng.integers(0, 9000, 2)
    window = grid[corner[0] : corner[0] + 1000, corner[1] : corner[1] + 1000]
    ends = np.unravel_index([window.argmin(), window.argmax()], window.shape)
    near = corner + np.vstack([np.transpose(ends), terrains.random_stops(setting.rng, window, 8)])
    ends = np.unravel_index([grid.argmin(), grid.argmax()], grid.shape)
    far = np.vstack([np.transpose(ends), [(0, 0), (9999, 9999)]])
    return Trial(
        ours=make_band_job(grid, near),
        peers={"one full probe": make_band_job(grid, far)},
        agree=None,
        check=lambda band: band == (window.min(), window.max()),
        cells=grid.size,
    )


def against_one_thread(make, threads, setting):
    grid, stops = make(setting.rng)
    peers = {"one thread": make_band_job(grid, stops)}
    return Trial(ours=make_band_job(grid, stops, threads), peers=peers, cells=grid.size)


def write_town(setting, side):
    grid, stops = terrains.noise(setting.rng, (side, side))
    signs = np.full(grid.shape, ".")
    signs[tuple(stops.T)] = "K"
    signs[tuple(stops[0])] = "P"
    lines = [str(side), *map("".join, signs), *(" ".join(map(str, row)) for row in grid.tolist())]
    town = setting.directory / "town.txt"
    town.write_text("\n".join(lines) + "\n")
    return town


def postman(side, setting):
    town = write_town(setting, side)
    return Trial(
        ours=Process(GRIDREACH, "puzzle", "postman", stdin=town),
        peers={"two pointers": Process(driver("two_pointers"), stdin=town)},
        cells=side**2,
    )


def as_program(interface, setting):
    grid, stops = make_level_terrain(setting.rng, 1000, np.int16)
    ours = band_programs.band(interface, setting.directory, grid, stops)
    peers = {"link-cut": link_cut(grid, stops)}
    return Trial(ours=ours, peers=peers, agree=np.array_equal, cells=grid.size)


def link_cut_cases():
    def case(work, name, make, target_ratio=2, max_bytes=None, slow=False):
        trial = partial(against_link_cut, make, max_bytes=max_bytes)
        return Case(work, name, trial, target_ratio=target_ratio, slow=slow)

    work = "band, terrain, level stops"
    for side, dtype in (1000, "int16"), (1000, "float32"), (2000, "float32"), (3601, "int16"):
        make = partial(make_level_terrain, side=side, dtype=dtype)
        yield case(work, f"{side}² {dtype}", make, target_ratio=300, slow=side > 1000)
    make = partial(make_level_terrain, side=1000, order="F")
    yield case(work, "1000² float32, Fortran order", make, target_ratio=300)
    yield case("band, noise", "1000²", partial(terrains.noise, shape=(1000, 1000)), 8, 32)
    for make in terrains.maze, terrains.staircase, terrains.speckled:
        yield case("band, hard", f"{make.__name__} 1001²", partial(make, side=1001), max_bytes=32)
    yield case("band, hard", "noise 400,000 x 5", partial(terrains.noise, shape=(400_000, 5)))
    for side in 12, 50, 200:
        yield case("band, small", f"noise {side}²", partial(terrains.noise, shape=(side, side)))
    for dtype in "uint8", "int8", "uint16", "int32", "uint32", "int64", "uint64", "float64":
        yield case(
            "band, small", f"300² {dtype}", partial(make_level_terrain, side=300, dtype=dtype)
        )


def cases():
    yield from link_cut_cases()
    placements = [(terrains.random_stops, count) for count in (2, 10, 100_000)]
    placements += [(terrains.level_stops, count) for count in (2, 1000, 100_000)]
    for side, dtype in (3601, "int16"), (10_000, "float32"):
        for draw_stops, count in placements:
            name = f"{side}² {dtype}, {count:,} {draw_stops.__name__.replace('_', ' ')}"
            make = partial(against_labeling, side, dtype, draw_stops, count)
            yield Case(
                "band, in labelings", name, make, target_ratio=0.25, slow=side > 3601 and count > 2
            )
    yield Case("band, nearby stops", "1% of 10000²", nearby_stops, target_ratio=10)
    for side in 8000, 16_384:
        make = partial(against_one_thread, partial(make_level_terrain, side=side), 2)
        yield Case(
            "band, two threads", f"{side}² float32", make, target_ratio=1.6, slow=side > 8000
        )
    for side in 50, 1000, 2100:
        make = partial(against_one_thread, partial(make_level_terrain, side=side), None)
        yield Case("band, default threads", f"{side}² float32", make, target_ratio=0.95)
    for interface, target_ratio in ("C++", 300), ("command", 2):
        make = partial(as_program, interface)
        yield Case("band, terrain, level stops", "1000² int16", make, target_ratio, interface)
    for side, target_ratio in (50, 3), (120, 100):
        yield Case("puzzle postman", f"N = {side}", partial(postman, side), target_ratio, "command")
