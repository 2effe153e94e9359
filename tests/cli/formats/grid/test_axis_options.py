from pathlib import Path

import numpy as np
import pytest
from grids import expected_labels, patches, write_raster
from reading import make_noise, read_cells, read_labels

ARRAY = make_noise((3, 4, 2, 5, 6), np.uint16)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<u2", ">u2", "f2"])
def test_any_axis_of_an_array_can_be_selected(run, order, dtype):
    np.save("in.npy", ARRAY.astype(dtype, order))
    for axes, selection, expected in [
        ("TZCYX", "t=2,c=1", ARRAY[2, :, 1]),
        ("TZYXC", "t=1,c=4", ARRAY[1, ..., 4]),
        ("CTZYX", "c=0,t=3,y=2", ARRAY[0, 3, :, 2]),
    ]:
        actual = read_cells(run, "in.npy", "--axes", axes, "--select", selection)
        assert np.array_equal(actual, expected)


@pytest.mark.parametrize("shape", [(1, 20, 30), (20, 30, 1), (1, 1, 1, 20, 30, 1)])
def test_axes_of_length_one_are_not_spatial_but_outputs_keep_them(run, shape):
    cells = patches((20, 30))
    np.save("in.npy", cells.reshape(shape))
    labels = read_labels(run, "in.npy", "--connectivity", 8)
    assert np.array_equal(labels, expected_labels(cells, 2).reshape(shape))


def test_a_3d_neighborhood_keeps_an_axis_of_length_one(run):
    np.save("in.npy", patches((1, 20, 30)))
    assert run("count", "in.npy", "--json").json["connectivity"] == 4
    assert run("count", "in.npy", "--connectivity", 26, "--json").json["connectivity"] == 26


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "5 spatial axes"),
        (["--axes", "ZYX"], "has 3 letters"),
        (["--axes", "TZZYX"], "distinct letters"),
        (["--axes", "TZCYX", "--select", "t=0"], "--select c=0"),
        (["--axes", "TZCYX", "--select", "t=3"], "t=3 must be less than 3"),
        (["--axes", "TZCYX", "--select", "t=0,t=1"], "more than once"),
        (["--axes", "TZCYX", "--select", "q=1"], "has no axis 'q'"),
        (["--select", "c"], "AXIS=INDEX"),
    ],
)
def test_invalid_axis_options(rejected, arguments, message):
    np.save("in.npy", ARRAY)
    assert message in rejected("count", "in.npy", *arguments)


def test_bands_are_an_axis(run, rejected):
    bands = patches((4, 20, 30))
    write_raster("in.tif", bands, photometric="minisblack")
    assert "--select c=0" in rejected("count", "in.tif")
    assert np.array_equal(read_cells(run, "in.tif", "--select", "c=2"), bands[2])
    assert np.array_equal(read_cells(run, "in.tif", "--axes", "ZYX"), bands)


def test_a_text_grid_validates_the_options(run, rejected):
    Path("in.txt").write_text("AB\nCD\n")
    assert run("count", "in.txt", "--select", "c=0", "--json").json["regions"] == 4
    assert "has no axis 'c'" in rejected("count", "in.txt", "--select", "c=1")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("IM0001", bytes(128) + b"DICM" + bytes(99), "is a DICOM file; convert"),
        ("scan.czi", b"ZISRAWFILE" + bytes(99), "bfconvert"),
        ("scan.mhd", b"ObjectType = Image\nNDims = 3\n", "MetaImage"),
        ("scan.npz", b"PK\3\4" + bytes(99), ".npz"),
    ],
)
def test_unsupported_formats_are_named(rejected, name, content, message):
    Path(name).write_bytes(content)
    assert message in rejected("count", name)
