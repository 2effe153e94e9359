from pathlib import Path

import numpy as np
import pytest
from grids import UTM, expected_labels, open_raster, patches, write_raster
from PIL import Image
from rasterio.control import GroundControlPoint
from reading import list_classes, read_labels, sum_areas

CELLS = patches((20, 30))
ESRI_HEADER = "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 2\n"
GRASS_HEADER = "north: 1\nsouth: 0\neast:3\nwest: 0\nrows: 1\ncols: 3\n"


@pytest.mark.parametrize(
    ("dtype", "nodata", "near"),
    [("f4", np.finfo("f4").min, -3.402823e38), ("f4", -9999, -9999.001), ("f8", 0.1, 0.1 + 1e-9)],
)
def test_float_nodata_has_the_tolerance_of_gdal(run, dtype, nodata, near):
    cells = np.array([[1, near, 1, nodata, 1, -9998.99]], dtype)
    with open_raster(write_raster("in.tif", cells, nodata=float(nodata))) as raster:
        is_missing = raster.read_masks(1) == 0
    assert is_missing.sum() == 2
    assert np.array_equal(read_labels(run, "in.tif") == 0, is_missing)
    assert read_labels(run, "in.tif", "--nodata", "none").all()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ESRI_HEADER + "1 -9999 2", [1, 2]),
        (ESRI_HEADER + "NODATA_value 2\n1 -9999 2", [-9999, 1]),
        (ESRI_HEADER + "NODATA_value -9999.9\n1 -9999.900390625 2", [1, 2]),
        (GRASS_HEADER + "1 * -9999", [-9999, 1]),
        (GRASS_HEADER + "null: 7\ntype: int\n1 7 2", [1, 2]),
        (GRASS_HEADER.replace("south: 0", "south: 0:30S") + "null: nil\n1 nil 2", [1, 2]),
    ],
)
def test_missing_cells_of_ascii_grids(run, text, expected):
    assert list_classes(run, "-", stdin=text) == expected


@pytest.mark.parametrize("prj", ["", "\r\n", "{B286C06B-0879-11D2-AACA-00C04FA33C20}"])
def test_a_prj_file_without_a_crs(run, prj):
    Path("in.asc").write_text(ESRI_HEADER + "1 1 2")
    Path("in.prj").write_text(prj)
    assert sum_areas(run, "in.asc") == 12


def test_every_transparent_palette_entry_is_missing(run):
    image = Image.fromarray(CELLS).convert("P")
    image.save("in.png", transparency=bytes([255, 0, 128, 0]))
    assert list_classes(run, "in.png") == [0, 2]
    assert list_classes(run, "in.png", "--nodata", "none") == [0, 1, 2, 3]


@pytest.mark.parametrize("color", [(255, 0, 255), (7, 7, 7)])
def test_a_transparent_color_is_missing_also_in_outputs(run, color):
    colors = np.array([color, (255, 255, 255), (255, 0, 0), (0, 0, 7)], np.uint8)
    Image.fromarray(colors[CELLS]).save("in.png", transparency=color)
    run("sieve", "in.png", "--min-size", 1, "-o", "out.tif")
    for name in ("in.png", "out.tif"):
        assert np.array_equal(read_labels(run, name), expected_labels(CELLS, hidden=CELLS == 0))


def test_alpha_and_mask_both_apply(run):
    is_opaque, is_valid = (patches(CELLS.shape, seed=seed) > 0 for seed in (1, 2))
    write_raster(
        "in.tif", np.stack([CELLS, is_opaque * np.uint8(255)]), valid=is_valid, alpha="YES"
    )
    expected = expected_labels(CELLS, hidden=~(is_opaque & is_valid))
    assert np.array_equal(read_labels(run, "in.tif"), expected)


def test_assigning_a_crs(run, rejected):
    write_raster("in.tif", CELLS, transform=UTM["transform"], crs="EPSG:32632")
    run("label", "in.tif", "--assign-crs", "EPSG:32618", "-o", "out.tif")
    with open_raster("out.tif") as raster:
        assert (raster.crs.to_epsg(), raster.transform) == (32618, UTM["transform"])
    assert "--assign-crs: 'nowhere' is not a CRS" in rejected(
        "count", "in.tif", "--assign-crs", "nowhere"
    )
    np.save("in.npy", CELLS)
    assert "no map coordinates" in rejected("count", "in.npy", "--assign-crs", "4326")


def test_a_transform_with_latitude_first(run):
    write_raster("in.tif", CELLS)
    Path("in.tif.aux.xml").write_text(
        '<PAMDataset><SRS dataAxisToSRSAxisMapping="1,2">EPSG:4326</SRS>'
        "<GeoTransform>60,0,-0.5,10,0.25,0</GeoTransform></PAMDataset>"
    )
    run("label", "in.tif", "-o", "out.tif")
    with open_raster("out.tif") as raster:
        assert raster.transform[:6] == (0.25, 0, 10, 0, -0.5, 60)


def test_ground_control_points_survive_a_sidecar(run):
    points = [
        GroundControlPoint(row, column, 10 + column, 50 - row) for row, column in np.ndindex(2, 2)
    ]
    write_raster("in.tif", CELLS, gcps=points, crs="EPSG:4326")
    Path("in.tif.aux.xml").write_text('<PAMDataset><PAMRasterBand band="1"/></PAMDataset>')
    run("label", "in.tif", "-o", "out.tif")
    with open_raster("out.tif") as raster:
        actual, crs = raster.gcps
    assert [(point.x, point.y) for point in actual] == [(point.x, point.y) for point in points]
    assert crs.to_epsg() == 4326
