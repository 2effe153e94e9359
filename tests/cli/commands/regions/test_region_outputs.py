import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import rasterio
from grids import UTM, expected_labels, open_raster, patches, write_raster
from PIL import Image
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.warp import transform_geom

NOISE = np.random.default_rng(0).choice(np.uint8([0, 1, 1, 1, 1, 2, 2]), (40, 50))


def test_a_label_geotiff_is_tiled_compressed_and_in_place(run):
    cells = patches((600, 300))
    write_raster("in.tif", cells, nodata=0, **UTM)
    expected = expected_labels(cells, 2, cells == 0)
    result = run("label", "in.tif", "-o", "out.tif", "--connectivity", 8, "--json")
    assert result.json == {"regions": expected.max(), "connectivity": 8}
    with open_raster("out.tif") as raster:
        assert (raster.crs, raster.transform) == (UTM["crs"], UTM["transform"])
        assert (raster.dtypes[0], raster.nodata, raster.profile["compress"]) == (
            "uint32",
            0,
            "deflate",
        )
        assert raster.block_shapes == [(256, 256)]
        assert np.array_equal(raster.read(1), expected)


def test_a_crs_without_geotiff_tags_is_kept_too(run):
    rotated = "+proj=ob_tran +o_proj=longlat +o_lon_p=0 +o_lat_p=40 +lon_0=10 +R=6371000"
    write_raster("in.tif", NOISE, crs=rotated, transform=Affine(0.1, 0, 0, 0, -0.1, 0))
    for _ in range(2):
        run("label", "in.tif", "-o", "out.tif", "--overwrite")
        with open_raster("out.tif") as raster:
            assert raster.crs.to_dict()["o_lat_p"] == 40


def place_of(path):
    """What GDAL's own program reads of a raster's place and values."""
    info = json.loads(subprocess.check_output(["gdalinfo", "-json", path]))
    band = info["bands"][0]
    return {
        "crs": "coordinateSystem" in info and CRS.from_wkt(info["coordinateSystem"]["wkt"]),
        "corners": info["cornerCoordinates"],
        "control points": info.get("gcps"),
        "values": [band.get(key) for key in ("scale", "offset", "unit", "mask")],
    }


PLACES = {
    "big-endian BigTIFF": {**UTM, "endianness": "big", "bigtiff": "yes"},
    "rotated": {**UTM, "transform": Affine(20, 5, 500_000, 5, -20, 4_000_000)},
    "a CRS of its own": {**UTM, "crs": "+proj=aea +lat_1=29.5 +lat_2=45.5 +lon_0=-96 +ellps=GRS80"},
    "with heights": {**UTM, "crs": "EPSG:32618+6360"},
    "no CRS": {"transform": UTM["transform"]},
    "with a mask": {**UTM, "valid": NOISE > 0},
    "a world file": {**UTM, "profile": "BASELINE", "tfw": "yes"},
    "control points": {"crs": UTM["crs"], "gcps": [GroundControlPoint(1, 2, 500_000, 4_000_000)]},
}


@pytest.mark.parametrize("points", [False, True])
@pytest.mark.parametrize("place", PLACES)
def test_a_geotiff_stays_in_its_place(run, place, points):
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True):
        write_raster("in.tif", NOISE, **PLACES[place])
    if points:
        with open_raster("in.tif", "r+") as raster:
            raster.update_tags(AREA_OR_POINT="Point")
            raster.units = ["furlong"]
    run("sieve", "in.tif", "-o", "sieved.tif", "--min-size", 1)
    run("label", "in.tif", "-o", "labels.tif")
    expected = place_of("in.tif")
    assert place_of("sieved.tif") == expected
    assert place_of("labels.tif") | {"values": None} == expected | {"values": None}
    with open_raster("sieved.tif") as ours, open_raster("in.tif") as theirs:
        assert np.array_equal(ours.read(), theirs.read())
        assert np.array_equal(ours.read_masks(), theirs.read_masks())


def test_a_file_beside_a_geotiff_overrules_its_tags(run):
    write_raster("in.tif", NOISE, **UTM)
    Path("in.tif.aux.xml").write_text("<PAMDataset><SRS>EPSG:32619</SRS></PAMDataset>")
    run("label", "in.tif", "-o", "out.tif")
    with open_raster("out.tif") as raster:
        assert (raster.crs, raster.transform) == ("EPSG:32619", UTM["transform"])


def test_labels_are_not_scaled_like_the_heights_that_they_come_from(run):
    write_raster("plain.tif", NOISE, **UTM)
    heights = ["-a_srs", "EPSG:32618+5703", "-a_scale", "0.1", "-a_offset", "50"]
    subprocess.run(["gdal_translate", "-q", *heights, "plain.tif", "in.tif"], check=True)
    run("label", "in.tif", "-o", "labels.tif")
    run("sieve", "in.tif", "-o", "sieved.tif", "--min-size", 1)
    with open_raster("labels.tif") as labels, open_raster("sieved.tif") as sieved:
        assert (labels.scales, labels.offsets) == ((1,), (0,))
        assert (sieved.scales, sieved.offsets) == ((0.1,), (50,))


def test_sieve_keeps_all_but_the_small_regions(run):
    cells = np.uint8([[1, 1, 1, 9], [1, 2, 1, 3], [1, 1, 1, 3], [9, 9, 9, 9], [9, 2, 9, 9]])
    colors = {1: (10, 20, 30, 255), 3: (0, 90, 0, 255)}
    write_raster("in.tif", cells, nodata=9, colors=colors, **UTM)
    summary = run("sieve", "in.tif", "-o", "out.tif", "--min-size", 2, "--json").json
    assert summary == {"regions": 4, "changed_regions": 1, "changed_cells": 1}
    cells[1, 1] = 1
    with open_raster("out.tif") as raster:
        assert np.array_equal(raster.read(1), cells)
        assert (raster.crs, raster.transform, raster.nodata) == (*UTM.values(), 9)
        assert {value: raster.colormap(1)[value] for value in colors} == colors
    run("sieve", "in.tif", "-o", "out.npy", "--largest", 1, "--fill", 0)
    expected = [[1, 1, 1, 9], [1, 0, 1, 0], [1, 1, 1, 0], [9, 9, 9, 9], [9, 0, 9, 9]]
    assert np.load("out.npy").tolist() == expected


@pytest.mark.parametrize("reach", [1, 2])
def test_neighbors_differ_in_a_picture(run, reach):
    cells = np.random.default_rng(0).integers(0, 5, (401, 500))
    np.save("in.npy", cells)
    run("label", "in.npy", "-o", "out.png", "--background", 0, "--connectivity", reach)
    assert run("vision", "out.png", "--json").json["verdict"] == "pass"
    labels = expected_labels(cells, reach, cells == 0)
    colors = np.array(Image.open("out.png").convert("RGB")) @ [65536, 256, 1]
    assert np.array_equal(colors == 0xFFFFFF, labels == 0)
    assert len(np.unique(labels << 24 | colors)) == labels.max() + 1
    for axis in (0, 1):
        assert np.array_equal(np.diff(colors, axis=axis) != 0, np.diff(labels, axis=axis) != 0)


@pytest.mark.parametrize("reach", [1, 2])
@pytest.mark.parametrize("name", ["out.gpkg", "out.geojson"])
def test_outlines_are_valid_and_cover_their_regions(run, name, reach):
    write_raster("in.tif", NOISE, nodata=0, **UTM)
    run("label", "in.tif", "-o", name, "--connectivity", reach)
    labels = expected_labels(NOISE, reach, NOISE == 0)
    query = "select *, ST_IsValid({}) as valid from regions".format(
        "geom" if "gpkg" in name else "geometry"
    )
    convert = ["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", name, "-dialect", "sqlite", "-sql", query]
    features = json.loads(subprocess.check_output(convert))["features"]
    assert all(feature["properties"]["valid"] == 1 for feature in features)
    assert [feature["properties"]["area"] / 900 for feature in features] == list(
        np.bincount(labels.flat)[1:]
    )
    crs = UTM["crs"] if "gpkg" in name else "EPSG:4326"
    shapes = [
        (transform_geom(crs, UTM["crs"], f["geometry"]), f["properties"]["label"]) for f in features
    ]
    assert np.array_equal(rasterize(shapes, NOISE.shape, transform=UTM["transform"]), labels)


def test_outlines_without_georeferencing_are_in_cells(run):
    run("label", "-", "-o", "out.geojson", "--background", ".", stdin='..\n."\n')
    (feature,) = json.loads(Path("out.geojson").read_text())["features"]
    assert feature["properties"]["value"] == '"'
    assert {tuple(point) for point in feature["geometry"]["coordinates"][0][0]} == {
        (1, 1),
        (1, 2),
        (2, 1),
        (2, 2),
    }


def test_a_volume_has_no_map(rejected):
    np.save("in.npy", np.zeros((2, 2, 2)))
    assert "needs a 2D grid" in rejected("label", "in.npy", "-o", "out.png")
