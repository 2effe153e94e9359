"""Prints the tables of docs/scale.md: time, memory and bytes moved as a volume grows."""

import argparse
import json
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import dask.array as da
import numpy as np

import gridreach
from bench.cases.chunked import blobs, finish, workers
from bench.harness import GRIDREACH, Process, tables
from bench.harness.memory import high_water_mark

TILE = 256
TEXTURES = {"coarse": 16, "fine": 2}


def megabytes(number):
    return f"{number / 1e6:,.0f} MB"


def opening(side, regions, seconds):
    return {
        "Cells": f"{side}³",
        "Regions": f"{regions:,}",
        "Time": tables.duration(seconds),
        "Mcell/s": f"{side**3 / seconds / 1e6:,.0f}",
    }


def command_line(job, side, tile, directory):
    """Streams a .npy file of side³ cells under a cap of 256 MiB."""
    volume, output = directory / "volume.npy", directory / "labels.npy"
    np.save(volume, np.tile(np.load(tile), (side // TILE,) * 3))
    flags = ["-o", output, "--overwrite"] if job == "label" else []
    process = Process(GRIDREACH, job, volume, *flags, "--max-memory=256M", "--threads=1", "--json")
    run = process()
    line = opening(side, json.loads(run.answer)["regions"], run.seconds)
    return {"Job": job, **line, "Peak memory": megabytes(process.peak_bytes())}


def bytes_sent(dask_worker):
    return dask_worker.transfer_outgoing_bytes_total


def dask_line(side, tile, processes):
    """Labels side³ cells, of which each chunk is read from the tile's file."""
    with ExitStack() as stack:
        client = workers(stack, processes)
        chunks = da.core.normalize_chunks(TILE, (side,) * 3)
        grid = da.map_blocks(lambda: np.load(tile), chunks=chunks, meta=np.empty((0, 0, 0), bool))
        client.run(lambda: gridreach.dask.__name__)  # Imports are not part of the time.
        start = time.perf_counter()
        regions, _ = finish(*gridreach.dask.label(grid))
        return {
            "Workers": str(processes),
            **opening(side, regions, time.perf_counter() - start),
            "Peak memory of a worker": megabytes(max(client.run(high_water_mark).values())),
            "Moved between workers": megabytes(sum(client.run(bytes_sent).values())),
        }


def main():
    parser = argparse.ArgumentParser(prog="./dev scale", description=__doc__)
    parser.add_argument("parts", nargs="*", default=["command", "dask"], help="command, dask")
    parts = parser.parse_args().parts
    with tempfile.TemporaryDirectory(prefix="gridreach-scale-") as name:
        directory = Path(name)
        coarse, fine = (directory / f"{texture}.npy" for texture in TEXTURES)
        for tile, size in zip((coarse, fine), TEXTURES.values(), strict=True):
            np.save(tile, blobs(np.random.default_rng(1), (TILE,) * 3, size))
        volumes = [(512, coarse), (1024, coarse), (1024, fine)]
        if "command" in parts:
            lines = [
                command_line(job, *it, directory) for job in ("count", "label") for it in volumes
            ]
            print(tables.markdown(lines), end="\n\n", flush=True)
        if "dask" in parts:
            runs = [(1024, coarse, 1), *((*it, 2) for it in volumes), (2048, coarse, 2)]
            print(tables.markdown([dask_line(*run) for run in runs]))


if __name__ == "__main__":
    main()
