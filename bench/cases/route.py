"""The route, against scikit-image's least-cost search of the same band."""

from functools import partial

import numpy as np
from skimage.graph import MCP_Geometric

import gridreach
from bench import band_programs, terrains
from bench.harness import Case, Trial


def is_closed_tour(inside, stops, tour):
    visited = np.zeros_like(inside)
    visited[tuple(tour.cells.T)] = True
    steps = np.diff(tour.cells, axis=0)
    return (
        (tour.cells[[0, -1]] == stops[0]).all()
        and (np.abs(steps).max(axis=1) == 1).all()
        and inside[visited].all()
        and visited[tuple(stops.T)].all()
        and np.isclose(np.hypot(*steps.T).sum(), tour.length)
    )


def against_searches(side, draw_stops, count, searches, setting, interface="Python"):
    grid = terrains.fractal(setting.seed, side, "int16")
    stops = draw_stops(setting.rng, grid, count)
    band = gridreach.narrowest_band(grid, stops)
    inside = (grid >= band.low) & (grid <= band.high)
    costs = np.where(inside, 1.0, -1.0)

    def search():
        finder = MCP_Geometric(costs)
        for stop in stops[:searches]:
            # Ending early saves time with few stops, but it checks every end at every cell.
            finder.find_costs([stop], stops if searches > 1 else None)

    ours = partial(gridreach.route, grid, stops, band, threads=1)
    check = partial(is_closed_tour, inside, stops)
    if interface != "Python":
        check = partial(np.isclose, ours().length)
        ours = band_programs.route(interface, setting.directory, grid, stops)
    peers = {"MCP_Geometric per stop" if searches > 1 else "one MCP_Geometric": search}
    return Trial(ours=ours, peers=peers, agree=None, check=check, cells=grid.size)


def with_climb_weight(setting):
    """Across the model. The peer's cost is per cell, so it uses the slope for the climb."""
    grid = terrains.fractal(setting.seed, 3601, "float32")
    stops = np.array([(300, 300), (3300, 3300)]) + setting.rng.integers(-200, 200, (2, 2))
    weight = 1.0
    costs = 1 + weight / 2 * np.hypot(*np.gradient(grid, 30))

    def search():
        finder = MCP_Geometric(costs, sampling=(30, 30))
        finder.find_costs(stops[:1], stops[1:])
        return np.array(finder.traceback(stops[1]))

    def compute_cost(cells):
        length = 30 * np.hypot(*np.diff(cells, axis=0).T).sum()
        return length + weight * np.diff(grid[tuple(cells.T)]).clip(0).sum()

    def agree(ours, theirs):
        return (ours.cells[[0, -1]] == stops).all() and compute_cost(ours.cells) <= compute_cost(
            theirs
        )

    options = {"spacing": 30, "climb_weight": weight, "closed": False, "threads": 1}
    ours = partial(gridreach.route, grid, stops, (-np.inf, np.inf), **options)
    return Trial(ours=ours, peers={"MCP_Geometric": search}, agree=agree, cells=grid.size)


def cases():
    yield Case("route, one way with a climb weight", "3601² float32", with_climb_weight, 5)
    for side, draw_stops in (
        (100, terrains.random_stops),
        (1000, terrains.random_stops),
        (3601, terrains.level_stops),
        (3601, terrains.random_stops),
    ):
        name = f"{side}², {draw_stops.__name__.replace('_', ' ')}"
        slow = side > 1000 and draw_stops is terrains.random_stops
        few = partial(against_searches, side, draw_stops, 10, 10)
        yield Case("route, 10 stops", name, few, target_ratio=5, slow=slow)
        if side > 1000:
            many = partial(against_searches, side, draw_stops, 10_000, 1)
            yield Case("route, 10,000 stops", name, many, target_ratio=1 / 3)
    for interface in "C++", "command":
        few = partial(against_searches, 1000, terrains.random_stops, 10, 10, interface=interface)
        yield Case(
            "route, 10 stops", "1000², random stops", few, target_ratio=5, interface=interface
        )
