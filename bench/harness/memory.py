"""The speed of memory, and how much of it a job takes."""

import ctypes
import gc
import re
from pathlib import Path

import numpy as np

from bench.harness.programs import Process


def make_bandwidth_bound(grid, output_dtype=None, output_cells=None):
    """Return a function that only reads the input once and fills a fresh output, if any."""
    flat = grid.ravel(order="K").view(np.uint8)
    words = flat[: flat.size // 8 * 8].view(np.uint64)

    def touch():
        np.bitwise_or.reduce(words)
        if output_dtype is None:
            return None
        output = np.empty(grid.size if output_cells is None else output_cells, output_dtype)
        output.view(np.uint8).fill(1)
        return output

    return touch


def peak_bytes(implementation):
    """The most resident memory that one call adds, or that a whole process holds."""
    if isinstance(implementation, Process):
        return implementation.peak_bytes()
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Or the call would reuse freed memory unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water target_ratio.
    before = high_water_mark()
    answer = implementation()
    after = high_water_mark()
    del answer
    return after - before


def high_water_mark():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
