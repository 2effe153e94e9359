import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from grids import UTM, column, expected_labels, patches, rows_of, write_raster
from rasterio.transform import Affine, xy
from rasterio.warp import transform
from scipy import ndimage

CELLS = patches((40, 50))
EARTH = {"area": 510_065_621_724_088, "meridian": 20_003_931.459, "equator": 40_075_016.686}


def test_measure_agrees_with_scipy(run):
    labels = expected_labels(CELLS, hidden=CELLS == 0)
    index = np.arange(1, labels.max() + 1)
    heights = np.random.default_rng(1).integers(0, 50, CELLS.shape, np.int16)
    write_raster("in.tif", CELLS, nodata=0, **UTM)
    with_scale = write_raster("heights.tif", heights, nodata=7, **UTM)
    Path(with_scale + ".aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><Offset>100</Offset><Scale>0.5</Scale>'
        "</PAMRasterBand></PAMDataset>"
    )
    assert (
        run("measure", "in.tif", "--intensity", with_scale, "-o", "out.csv").out
        == f"{len(index)} regions (4 neighbors; sizes in m)\n"
    )
    rows = rows_of(Path("out.csv").read_text())
    size = np.bincount(labels.ravel())[1:]
    center = np.array(ndimage.center_of_mass(labels > 0, labels, index))
    sampled = np.where(heights == 7, 0, labels)
    with np.errstate(invalid="ignore"):
        mean = ndimage.mean(heights / 2 + 100, sampled, index)
    expected = {
        "label": index,
        "value": ndimage.maximum(CELLS, labels, index),
        "size": size,
        "bbox-3": [box[1].stop for box in ndimage.find_objects(labels)],
        "centroid-0": center[:, 0],
        "area": size * 900,
        "edge_length": column(rows, "perimeter") * 30,
        "x": 500_015 + 30 * center[:, 1],
        "y": 3_999_985 - 30 * center[:, 0],
        "mean": mean,
    }
    for name, values in expected.items():
        np.testing.assert_allclose(column(rows, name), values, rtol=1e-12, err_msg=name)


def test_an_intensity_grid_must_lie_on_the_grid(rejected):
    write_raster("in.tif", CELLS, **UTM)
    write_raster("other.tif", CELLS, transform=Affine(30, 0, 500_090, 0, -30, 4_000_000))
    assert "shape and extent" in rejected("measure", "in.tif", "--intensity", "other.tif")


def test_json_and_csv_hold_the_same_table(run):
    np.save("in.npy", patches((4, 6, 8)))
    arguments = ["measure", "in.npy", "--spacing", "2,0.5,0.5"]
    found = run(*arguments, "--json").json
    rows = [{key: float(text) for key, text in row.items()} for row in rows_of(run(*arguments).out)]
    assert found == {"rows": rows, "regions": len(rows), "connectivity": 6, "unit": "unknown"}
    assert sum(row["area"] for row in rows) == 96
    run(*arguments, "-o", "out.json")
    assert json.loads(Path("out.json").read_text()) == found


def test_a_grid_without_regions_gives_empty_tables(run):
    assert run("contacts", "-", "--nodata", 0, stdin="00").out == "a,b,faces\n"
    assert run("measure", "-", "--nodata", 0, "--json", stdin="00").json == {
        "rows": [],
        "regions": 0,
        "connectivity": 4,
        "unit": "cell",
    }
    assert rows_of(run("measure", "-", "--nodata", 0, "--by-class", stdin="00").out) == []


@pytest.mark.parametrize("south_up", [False, True])
def test_hemispheres_have_the_ellipsoids_area_and_edges(run, south_up):
    affine = Affine(1, 0, 0, 0, 1, -90) if south_up else Affine(1, 0, -180, 0, -1, 90)
    halves = np.repeat(np.uint8([1, 2]), 90 * 360).reshape(180, 360)
    write_raster("in.tif", halves, crs="EPSG:4326", transform=affine)
    rows = rows_of(run("measure", "in.tif", "--by-class").out)
    np.testing.assert_allclose(column(rows, "area"), EARTH["area"] / 2, rtol=1e-9)
    np.testing.assert_allclose(column(rows, "inner_edge_length"), EARTH["equator"], rtol=1e-4)
    rim = column(rows, "edge_length") - column(rows, "inner_edge_length")
    np.testing.assert_allclose(rim, EARTH["meridian"], rtol=0.02)


@pytest.mark.parametrize(
    ("crs", "affine"),
    [
        ("EPSG:4326", Affine(0.001, 0, 10, 0, -0.001, 60)),
        ("EPSG:4326", Affine(8e-6, -6e-6, 10, 6e-6, 8e-6, 60)),
        ("EPSG:3857", Affine(100, 0, 1_000_000, 0, -100, 8_400_000)),
        ("EPSG:6933", Affine(100, 0, 0, 0, -100, 6_400_000)),
        ("EPSG:2263", Affine(10, 0, 1_000_000, 0, -10, 200_000)),
        ("EPSG:3035", Affine(10, 4, 4_000_000, 3, -20, 3_000_000)),
    ],
)
def test_areas_are_square_meters_on_the_ground(run, crs, affine):
    write_raster("in.tif", np.ones((20, 30), np.uint8), crs=crs, transform=affine)
    corners = xy(affine, [0, 0, 20, 20], [0, 30, 30, 0], offset="ul")
    x, y = np.array(transform(crs, "EPSG:6933", *corners))  # Equal-area.
    area = abs((x - x[0]) @ np.roll(y - y[0], 1) - (y - y[0]) @ np.roll(x - x[0], 1)) / 2
    assert run("measure", "in.tif", "--json").json["rows"][0]["area"] == pytest.approx(area, 1e-4)


def test_an_equal_area_map_near_true_scale_keeps_its_round_sizes(run):
    affine = Affine(300, 0, 0, 0, -300, -500_000)
    write_raster("in.tif", np.ones((2, 3), np.uint8), crs="+proj=cea +lat_ts=5.5", transform=affine)
    (row,) = run("measure", "in.tif", "--json").json["rows"]
    assert (row["area"], row["edge_length"]) == (540_000, 3000)


def test_fragstats_table_for_augusta(run, data):
    text = (data / "classes/augusta_fragstats_class.csv").read_text().replace(" ", "")
    theirs = sorted(rows_of(text), key=lambda row: row["TYPE"])
    ours = rows_of(
        run("measure", data / "classes/augusta_nlcd.tif", "--by-class", "--connectivity", 8).out
    )
    assert [f"cls_{row['value']}" for row in ours] == [row["TYPE"] for row in theirs]
    assert len(ours) == 15
    for metric, name, factor in [
        ("NP", "regions", 1),
        ("CA", "area", 1e-4),
        ("PLAND", "share", 100),
        ("LPI", "largest_share", 100),
        ("TE", "inner_edge_length", 1),
    ]:
        np.testing.assert_allclose(column(ours, name) * factor, column(theirs, metric), 0, 5.1e-5)


def test_contacts_count_shared_faces(run):
    np.save("in.npy", CELLS)
    labels = expected_labels(CELLS)
    faces = Counter()
    for side in (labels, labels.T):
        faces.update(
            (min(a, b), max(a, b))
            for a, b in zip(side[1:].flat, side[:-1].flat, strict=True)
            if a != b
        )
    rows = run("contacts", "in.npy", "--json").json["rows"]
    assert [((row["a"], row["b"]), row["faces"]) for row in rows] == sorted(faces.items())
