"""`gridreach bottleneck`, and `band` on volumes, checked with SciPy."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import tifffile
from elevation_models import CELLS, make_hills, to_flags, write_model
from PIL import Image
from scipy import ndimage


def label_cells(inside, rank):
    return ndimage.label(inside, ndimage.generate_binary_structure(inside.ndim, rank))[0]


def find_spanning_cells(inside, axis, rank):
    labels = label_cells(inside, rank)
    return inside & np.isin(labels, np.intersect1d(labels.take(0, axis), labels.take(-1, axis)))


@pytest.mark.parametrize(("limit", "sign"), [("high", 1), ("low", -1)])
@pytest.mark.parametrize("scale", [1, -0.5])
def test_level_cell_mask_and_route_between_stops(run, limit, sign, scale):
    cells = make_hills()
    cells[:, 20] += int(sign * np.sign(scale)) * 200
    write_model("hills.tif", cells, scales=scale)
    flags = [f"--limit={limit}", "--mask=mask.tif", "--route=a.gpx", "--picture=a.png", "--json"]
    report = run("bottleneck", "hills.tif", *to_flags(CELLS), *flags).json
    heights, level, stops = sign * scale * cells, sign * report["level"], tuple(np.transpose(CELLS))
    assert len(set(label_cells(heights < level, 2)[stops])) > 1
    labels = label_cells(heights <= level, 2)
    with rasterio.open("mask.tif") as mask:
        assert (mask.read(1) == (labels == labels[CELLS[0]])).all()
        assert mask.read(1)[stops].all()
    assert heights[report["cell"]["row"], report["cell"]["col"]] == level
    assert report["route"]["highest" if sign > 0 else "lowest"]["altitude"] == report["level"]


@pytest.mark.parametrize(("name", "axis"), [("z", 0), ("1", 1), ("X", 2)])
@pytest.mark.parametrize(("connectivity", "rank"), [(6, 1), (26, 3)])
def test_percolation_threshold_of_a_volume(run, name, axis, connectivity, rank):
    volume = np.random.default_rng(axis).integers(0, 200, (12, 14, 70), dtype=np.uint8)
    tifffile.imwrite("rock.tif", volume, imagej=True, metadata={"axes": "ZYX"})
    flags = [f"--across={name}", f"--connectivity={connectivity}", "--mask=mask.npy", "--json"]
    report = run("bottleneck", "rock.tif", *flags).json
    assert not find_spanning_cells(volume < report["level"], axis, rank).any()
    assert (np.load("mask.npy") == find_spanning_cells(volume <= report["level"], axis, rank)).all()
    assert volume[tuple(report["cell"][key] for key in ("slice", "row", "col"))] == report["level"]
    assert (report["across"], report["connectivity"]) == (axis, connectivity)


def test_stops_in_a_volume(run, rejected):
    volume = np.zeros((3, 4, 5), np.float32)
    volume[:, 1, 2] = [50, 42.5, 60]
    np.save("scan.npy", volume)
    Path("seeds.csv").write_text("name,slice,row,col\nA,0,1,2\nB,2,1,2\n")
    for stops in ["--cell=0,1,2,A", "--cell=2,1,2,B"], ["--stops=seeds.csv"]:
        report = run("band", "scan.npy", *stops, "--json").json
        assert (report["low"], report["high"], report["connectivity"]) == (42.5, 60, 26)
        assert (report["stops"][1]["slice"], report["stops"][1]["name"]) == (2, "B")
        assert (
            "slice 1, row 1, column 2" in run("bottleneck", "scan.npy", *stops, "--limit=low").out
        )
    assert "SLICE,ROW,COL" in rejected("band", "scan.npy", "--cell=1,2")
    assert "3 slices" in rejected("band", "scan.npy", "--cell=3,1,2")
    assert "--select" in rejected("band", "scan.npy", "--cell=0,1,2", "--picture=a.png")


def test_image_marks_the_pass(run):
    cells = np.zeros((100, 200), np.int16)
    cells[:, 150] = 9
    cells[20, 150] = 5
    np.save("dam.npy", cells)
    run("bottleneck", "dam.npy", "--across=x", "--picture=a.png")
    map_pixels = np.asarray(Image.open("a.png"))[76:576, 20:1020]
    marked = np.argwhere((map_pixels == (34, 34, 40)).all(axis=2)) / 5
    assert (np.hypot(*(marked - (20.5, 150.5)).T) < 3.3).sum() > 100


def test_undeclared_void_on_the_open_side_is_ambiguous(run, rejected):
    write_model("void.tif", np.array([[1, -32768, 2], [1, 9, 2]], np.int16))
    arguments = ["bottleneck", "void.tif", "--across=x", "--json"]
    assert "--nodata -32768" in rejected(*arguments)
    assert run(*arguments, "--nodata=-32768").json["level"] == 9
    assert run(*arguments, "--nodata=none").json["level"] == 2


def test_separated_faces_are_a_finding(run):
    np.save("gap.npy", [[1, np.nan, 2]])
    assert run("bottleneck", "gap.npy", "--across=x", "--json", code=1).json["level"] is None


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--across=z"], "--across"),
        (["--across=x", "--cell=0,0"], "--across"),
        (["--across=x", "--route=a.gpkg"], "--route"),
        (["--across=x", "--limit=middle"], "--limit"),
        ([], "no stops"),
    ],
)
def test_invalid_flags_are_named(rejected, flags, expected):
    np.save("plain.npy", np.zeros((2, 2)))
    assert expected in rejected("bottleneck", "plain.npy", *flags)
