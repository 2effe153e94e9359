import io
from pathlib import Path

import numpy as np
import pytest
from grids import expected_labels, patches

TYPES = ["?", "u1", "i1", "<u2", ">i2", ">u4", "<i4", "<u8", ">i8", "<f2", ">f2", ">f4", "<f8"]


def saved(cells, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, cells, version)
    return file.getvalue()


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("order", "CF")
def test_every_type_and_order(run, dtype, order):
    cells = patches((5, 9, 13)).astype(dtype, order=order)
    np.save("in.npy", cells)
    run("label", "in.npy", "-o", "labels.npy")
    hidden = ~cells if dtype == "?" else False
    assert np.array_equal(np.load("labels.npy"), expected_labels(cells, hidden=hidden))
    run("sieve", "in.npy", "-o", "same.npy", "--min-size", 1)
    assert np.array_equal(np.load("same.npy"), cells)


def test_every_half_float(run):
    cells = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(256, 256)
    run("sieve", "-", "-o", "same.npy", "--min-size", 1, stdin=saved(cells))
    assert np.array_equal(np.load("same.npy"), cells, equal_nan=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(1,), (40,), (1, 9), (9, 1), (3, 0, 5), (0, 4)])
def test_every_version_and_odd_shapes(run, version, shape):
    cells = np.random.default_rng(0).integers(0, 2, shape)
    run("label", "-", "-o", "labels.npy", stdin=saved(cells, version))
    assert np.array_equal(np.load("labels.npy"), expected_labels(cells))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved(np.array([[None]])), "holds Python objects"),
        (saved(np.zeros(2, "i4,f4")), "holds records"),
        (saved(np.zeros(2, complex)), "holds cells of type 'c16'"),
        (saved(np.array(["ab"])), "holds cells of type 'U2'"),
        (saved(np.zeros((2, 2, 2, 2))), "has 4 spatial axes"),
        (saved(np.array(1)), "the array has 0 axes"),
        (
            saved(np.zeros((4, 4)))[:-1],
            "the header claims 128 bytes of cells, but the file holds 127",
        ),
        (saved(np.zeros((4, 4)))[:40], "the file ends within its header"),
        (
            saved(np.zeros((4, 4))).replace(
                b"(4, 4), }" + b" " * 20, b"(%d, %d), }" % (10**10, 10**10)
            ),
            "the header claims a shape larger",
        ),
        (b"1 2\n3 4\n", "is not a .npy file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(rejected, content, message):
    Path("in.npy").write_bytes(content)
    assert f"in.npy: {message}" in rejected("count", "in.npy")
