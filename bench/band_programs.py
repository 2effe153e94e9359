"""The band and the route of an int16 model through C++, or through the command as a process."""

import json

import numpy as np

from bench.harness import GRIDREACH, Driver, Process, driver


def in_cpp(job, directory, grid, stops):
    grid.tofile(directory / "terrain.raw")
    return Driver(driver("band"), job, directory / "terrain.raw", *grid.shape, *stops.ravel())


def in_command(directory, grid, stops, pick, *flags):
    np.save(directory / "terrain.npy", grid)
    cells = [f"--cell={row},{column}" for row, column in stops]
    words = ["band", directory / "terrain.npy", *cells, "--json", "--threads=1", *flags]
    return Process(GRIDREACH, *words, answer=lambda text: pick(json.loads(text)))


def band(interface, directory, grid, stops):
    """An implementation that answers with the band's two ends."""
    if interface == "C++":
        return in_cpp("band", directory, grid, stops)
    return in_command(directory, grid, stops, lambda report: [report["low"], report["high"]])


def route(interface, directory, grid, stops):
    """An implementation that answers with the route's length."""
    if interface == "C++":
        return in_cpp("route", directory, grid, stops)
    return in_command(directory, grid, stops, lambda report: report["route"]["length"], "--slack=0")
