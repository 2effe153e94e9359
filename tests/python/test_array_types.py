"""Any array gives the labels of its plain copy."""

import array

import numpy as np
import pytest
import xarray
from oracles import assert_labels, assert_tables, flood_fill, patches
from PIL import Image

import gridreach

NUMBERS = [np.dtype(code) for code in "bBhHiIlLqQefdgFDG"]
GRID = patches(1, (9, 70))
VOLUME = patches(2, (4, 5, 6))


def make_unaligned(grid):
    buffer = np.empty(grid.nbytes + 1, np.uint8)[1:].view(grid.dtype).reshape(grid.shape)
    buffer[...] = grid
    return buffer


def make_record_field(grid):
    records = np.zeros(grid.shape, [("flag", "u1"), ("cell", grid.dtype)])
    records["cell"] = grid
    return records["cell"]


def make_read_only(grid):
    return np.frombuffer(grid.tobytes(), grid.dtype).reshape(grid.shape)


LAYOUTS = {
    "plain": np.array,
    "read-only": make_read_only,
    "Fortran": np.asfortranarray,
    "big-endian": lambda grid: grid.astype(grid.dtype.newbyteorder(">")),
    "little-endian": lambda grid: grid.astype(grid.dtype.newbyteorder("<")),
    "reversed": lambda grid: np.flip(np.flip(grid).copy()),
    "sliced": lambda grid: np.repeat(np.repeat(grid, 2, 0), 3, -1)[::2, ..., ::3],
    "axes permuted": lambda grid: np.moveaxis(np.moveaxis(grid, -1, 0).copy(), 0, -1),
    "unaligned": make_unaligned,
    "field of records": make_record_field,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("plain", [GRID, VOLUME], ids=["2D", "3D"])
def test_every_type_in_every_layout(plain, layout):
    options = {"connectivity": 2, "background": 0}
    labels = flood_fill(plain, 2, plain == 0)
    table = gridreach.measure(plain, **options)
    sieved = gridreach.sieve(plain, 4, **options)
    for dtype in NUMBERS:
        grid = LAYOUTS[layout](plain.astype(dtype))
        assert_labels(gridreach.label(grid, **options), labels)
        assert gridreach.count(grid, **options) == labels[1]
        expected = {**table, "value": table["value"].astype(dtype)}
        assert_tables(gridreach.measure(grid, **options), expected)
        result = gridreach.sieve(grid, 4, **options)
        assert result.dtype == grid.dtype
        np.testing.assert_array_equal(result, sieved)
        np.testing.assert_array_equal(grid, plain)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        memoryview,
        Image.fromarray,
        xarray.DataArray,
        np.ma.array,
        lambda grid: list(grid),
    ],
)
def test_array_likes(convert):
    assert_labels(gridreach.label(convert(GRID)), flood_fill(GRID))


def test_one_axis():
    assert_labels(gridreach.label(array.array("i", [5, 5, 7, 5])), (np.array([1, 1, 2, 3]), 3))


def test_broadcast_rows():
    grid = np.broadcast_to(GRID[0], GRID.shape)
    assert_labels(gridreach.label(grid), flood_fill(grid))


def test_output_has_the_memory_order_of_the_input():
    for function in (lambda grid: gridreach.label(grid)[0], gridreach.sieve):
        assert function(VOLUME).flags.c_contiguous
        assert function(np.asfortranarray(VOLUME)).flags.f_contiguous
    assert gridreach.label(VOLUME)[0].dtype == np.uint32


def test_booleans_have_a_background_and_any_byte_is_true():
    assert_labels(gridreach.label(GRID.view(bool)), flood_fill(GRID > 0, 1, GRID == 0))
    assert_labels(gridreach.label(GRID > 0, background=True), flood_fill(GRID == 0, 1, GRID > 0))


@pytest.mark.parametrize("dtype", ["u1", ">i4", "f2", "g", "D"])
def test_masked_cells_belong_to_no_region(dtype):
    mask = patches(3, GRID.shape) == 0
    grid = np.ma.array(GRID.astype(dtype), mask=mask, fill_value=9)
    assert_labels(gridreach.label(grid), flood_fill(GRID, 1, mask))
    sieved = gridreach.sieve(grid, 5)
    np.testing.assert_array_equal(sieved.mask, mask)
    np.testing.assert_array_equal(sieved.data[mask], GRID[mask])
    assert sieved.fill_value == 9
    assert not np.shares_memory(sieved.mask, grid.mask)


@pytest.mark.parametrize("dtype", list("efdgFDG"))
def test_nan_belongs_to_no_region_and_zeros_are_equal(dtype):
    grid = np.array([[0.0, -0.0, np.nan, np.nan, np.inf, np.inf, 1]], dtype)
    assert_labels(gridreach.label(grid), (np.array([[1, 1, 0, 0, 2, 2, 3]]), 3))
    assert gridreach.count(grid, nodata=np.nan, background=np.inf) == 2
    np.testing.assert_array_equal(
        gridreach.sieve(grid, 2, fill=np.nan)[0, 2:], [*grid[0, 2:6], np.nan]
    )
    assert gridreach.count(np.full((2, 2), np.nan, dtype), background=1) == 0


@pytest.mark.parametrize("dtype", list("efdgF"))
def test_a_named_float_means_the_nearest_cell(dtype):
    grid = np.array([0.1, 1, np.inf], dtype)
    assert gridreach.count(grid, background=0.1) == 2
    assert gridreach.count(grid, background=1e300) == 3


def test_a_named_integer_is_exact():
    assert gridreach.count(np.array([44, 1], np.uint8), background=300, nodata=1.5) == 2
    assert gridreach.count(np.array([2**64 - 1, 2**64 - 2], np.uint64), background=2**64 - 1) == 1
    assert gridreach.count(np.array([-(2**63), 0]), background=-(2**63) - 1, nodata=2**70) == 2
    assert gridreach.count([1, 2, 3], background=np.int8(1), nodata=np.array(2.0)) == 1


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="long double is float64 here")
def test_long_doubles_keep_their_precision():
    near = 1 + np.finfo(np.longdouble).eps
    grid = np.array([1, near, near, 1])
    assert gridreach.measure(grid)["value"].tolist() == [1, near, 1]
    assert gridreach.count(grid, background=near) == 2
    assert gridreach.count(np.array([1, 2, 4], np.longdouble), tolerance=1) == 2
    with pytest.raises(ValueError, match=r"^grid: .*long double"):
        gridreach.count(grid, tolerance=1)


def test_complex_numbers_differ_in_either_part():
    grid = np.array([1 + 1j, 1 + 2j, 2 + 2j, 2 + 2j, complex(1, np.nan)])
    assert gridreach.label(grid, background=1 + 2j)[0].tolist() == [1, 0, 2, 2, 0]


@pytest.mark.parametrize("dtype", ["U1", "S1", ">U1"])
def test_letters(dtype):
    grid = np.array([list(row) for row in ["RRRBB", "GGBBB", "BBBRR", "BBRRR", "RRRRR"]], dtype)
    assert gridreach.count(grid) == 4
    assert gridreach.count(grid, same=["RG"]) == 3
    assert gridreach.count(grid, background="B", nodata="RR") == 3
    assert gridreach.measure(grid, same=[("R", "A")])["value"].astype(str).tolist() == [*"ABGA"]


def test_words():
    grid = [["sea", "sea", "sand"], ["se", "sea", "sand"]]
    assert gridreach.measure(grid)["value"].tolist() == ["sea", "sand", "se"]
    assert gridreach.sieve(grid, 2, fill="rock")[1].tolist() == ["rock", "sea", "sand"]


@pytest.mark.parametrize("patterns", [0x7C01, 0x10000], ids=["positive", "all"])
def test_every_float16_acts_as_its_float32(patterns):
    halves = np.arange(patterns, dtype=np.uint16).view(np.float16)
    grid = np.stack([halves, np.roll(halves, 0x8000), halves, halves], axis=1)
    wide = grid.astype(np.float32)
    options = {"background": 2, "nodata": np.nan, "same": [(-7, 1, 1 + 2**-10)]}
    assert_labels(gridreach.label(grid, **options), gridreach.label(wide, **options))
    values = gridreach.measure(grid, **options)["value"]
    np.testing.assert_array_equal(values, gridreach.measure(wide, **options)["value"])
    sieved = gridreach.sieve(grid, 3, fill=-1, **options)
    np.testing.assert_array_equal(sieved, gridreach.sieve(wide, 3, fill=-1, **options))
