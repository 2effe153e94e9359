"""Invalid arguments are rejected by name, and long work can be interrupted."""

import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from oracles import assert_labels, flood_fill, patches

import gridreach

GRID = patches(6, (6, 7))
IMAGE = np.zeros((4, 4, 3), np.uint8)
FUNCTIONS = [
    gridreach.count,
    gridreach.label,
    gridreach.measure,
    gridreach.contacts,
    gridreach.sieve,
]


@pytest.mark.parametrize(
    ("error", "name", "value"),
    [
        (ValueError, "grid", 5),
        (ValueError, "grid", None),
        (ValueError, "grid", np.zeros((2, 2, 2, 2))),
        (ValueError, "grid", [[1, 2], [3]]),
        (TypeError, "grid", [[None, 1]]),
        (TypeError, "grid", np.zeros(3, "M8[s]")),
        (ValueError, "connectivity", 0),
        (ValueError, "connectivity", 5),
        (ValueError, "connectivity", 26),
        (ValueError, "connectivity", 2**70),
        (TypeError, "connectivity", 4.0),
        (TypeError, "background", "0"),
        (TypeError, "background", [0, 1]),
        (ValueError, "background", 10**400),
        (TypeError, "nodata", 1j),
        (TypeError, "same", [1, 2]),
        (TypeError, "same", 1),
        (TypeError, "same", [("a", "b")]),
        (ValueError, "tolerance", -1),
        (ValueError, "tolerance", float("nan")),
        (TypeError, "tolerance", None),
        (ValueError, "wrap", 2),
        (ValueError, "wrap", [True]),
        (ValueError, "wrap", [True, 1]),
        (TypeError, "wrap", "x"),
        (ValueError, "channel_axis", 2),
        (TypeError, "channel_axis", "last"),
        (ValueError, "threads", -1),
        (TypeError, "threads", 1.5),
    ],
    ids=lambda value: str(value)[:20],
)
def test_region_options(error, name, value):
    for function in FUNCTIONS:
        with pytest.raises(error, match=f"^{name}: "):
            function(**{"grid": GRID, name: value})


@pytest.mark.parametrize(
    ("error", "name", "function", "arguments"),
    [
        (ValueError, "same|tolerance", gridreach.count, {"same": [(1, 2)], "tolerance": 1}),
        (TypeError, "out", gridreach.label, {"out": GRID.tolist()}),
        (TypeError, "out", gridreach.label, {"out": np.zeros(GRID.shape)}),
        (ValueError, "out", gridreach.label, {"out": np.zeros((7, 6), int)}),
        (ValueError, "out", gridreach.label, {"out": np.broadcast_to(0, GRID.shape)}),
        (ValueError, "out", gridreach.label, {"out": GRID[::-1]}),
        (ValueError, "spacing", gridreach.measure, {"spacing": (1, 1, 1)}),
        (ValueError, "spacing", gridreach.measure, {"spacing": (1, 0)}),
        (ValueError, "spacing", gridreach.measure, {"spacing": (1, [1, 2])}),
        (ValueError, "spacing", gridreach.measure, {"spacing": (1, np.ones((6, 7)))}),
        (TypeError, "spacing", gridreach.measure, {"spacing": ("1", "1")}),
        (ValueError, "intensity", gridreach.measure, {"intensity": GRID.T}),
        (TypeError, "intensity", gridreach.measure, {"intensity": GRID * 1j}),
        (ValueError, "min_size", gridreach.sieve, {"min_size": -1}),
        (TypeError, "min_size", gridreach.sieve, {"min_size": 2.5}),
        (ValueError, "largest", gridreach.sieve, {"largest": -1}),
        (ValueError, "fill", gridreach.sieve, {"fill": 256}),
        (ValueError, "fill", gridreach.sieve, {"fill": 1e6, "grid": GRID.astype("f2")}),
    ],
)
def test_other_arguments(error, name, function, arguments):
    with pytest.raises(error, match=f"^({name}): "):
        function(**{"grid": GRID, **arguments})


@pytest.mark.parametrize(
    ("name", "value"),
    [("background", (0, 0)), ("same", [(1, 2, 3)]), ("tolerance", 1), ("fill", (0, 0, 256))],
)
def test_color_options(name, value):
    with pytest.raises(ValueError, match=f"^{name}: "):
        gridreach.sieve(IMAGE, channel_axis=-1, **{name: value})


@pytest.mark.parametrize(
    ("wrap", "axes"),
    [(True, [0, 1]), (0, [0]), (-1, [1]), ((False, True), [1]), ((0, 1), [0, 1]), ((), [])],
)
def test_ways_to_name_periodic_axes(wrap, axes):
    assert_labels(gridreach.label(GRID, wrap=wrap), flood_fill(GRID, wrap=axes))


@pytest.mark.parametrize("same", [[{1, 2}], np.array([[1, 2]]), [range(1, 3)], [(1, 7), (7, 2)]])
def test_ways_to_name_groups(same):
    assert_labels(gridreach.label(GRID, same=same), flood_fill(GRID > 0))


@pytest.mark.parametrize("dtype", ["u1", "i2", ">u4", "i4", "u8"])
@pytest.mark.parametrize("order", "CF")
def test_out(dtype, order):
    buffer = np.full((6, 14), 99, dtype, order)
    out = buffer[:, ::2]
    result = gridreach.label(GRID, out=out)
    assert result[0] is out
    assert_labels(result, flood_fill(GRID))
    assert (buffer[:, 1::2] == 99).all()


def test_out_may_interleave_with_the_grid():
    both = np.repeat(GRID, 2, axis=1)
    assert_labels(gridreach.label(both[:, ::2], out=both[:, 1::2]), flood_fill(GRID))


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_interrupts_work_that_runs_without_the_gil(threads):
    """The count would take minutes, and the signal comes from a thread that needs the GIL."""
    endless = np.broadcast_to(patches(7, 4096), (2**28, 4096))
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            gridreach.count(endless, threads=threads)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - start < 50


def test_importing_needs_only_numpy():
    heavy = "{'dask', 'matplotlib', 'PIL', 'scipy', 'numpy.ma'}"
    code = (
        "import sys, numpy; before = set(sys.modules); import gridreach; gridreach.label([[1]]);"
        f"assert not {heavy} & (set(sys.modules) - before)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_simd_targets_agree():
    info = gridreach.build_info()
    assert info["version"] == gridreach.__version__
    grid = patches(8, (20, 200))
    expected = flood_fill(grid)
    try:
        for target in info["simd_targets"]:
            gridreach.use_simd_target(target)
            assert gridreach.build_info()["simd"] == target
            assert_labels(gridreach.label(grid), expected)
    finally:
        gridreach.use_simd_target(info["simd"])
    with pytest.raises(ValueError, match=r"^name: "):
        gridreach.use_simd_target("mmx")
