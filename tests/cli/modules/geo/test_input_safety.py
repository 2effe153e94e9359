import http.server
import json
import os
import threading
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import tifffile
from grids import UTM, expected_labels, patches, write_raster
from PIL import Image
from rasterio.shutil import copy as copy_raster
from reading import make_noise, read_cells

CELLS = patches((40, 60))
REGION_COUNT = expected_labels(CELLS).max()
NO_PROXY = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}


def write_mosaic(
    path, source, band='<VRTRasterBand dataType="Byte"><SimpleSource>{}</SimpleSource>'
):
    filename = f'<SourceFilename relativeToVRT="1">{source}</SourceFilename>'
    Path(path).write_text(
        f'<VRTDataset rasterXSize="60" rasterYSize="40">{band.format(filename)}'
        "</VRTRasterBand></VRTDataset>"
    )
    return path


write_raw_mosaic = partial(
    write_mosaic, band='<VRTRasterBand dataType="Byte" subClass="VRTRawRasterBand">{}'
)


@pytest.fixture
def server(tmp_path):
    """Serves `tmp_path` on loopback, and counts connections."""

    class Server(http.server.ThreadingHTTPServer):
        connection_count = 0

        def verify_request(self, *_):
            self.connection_count += 1
            return True

    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with Server(("127.0.0.1", 0), handler) as instance:
        instance.url = f"http://127.0.0.1:{instance.server_port}"
        threading.Thread(target=instance.serve_forever, args=[0.01], daemon=True).start()
        yield instance
        instance.shutdown()


def test_only_the_command_line_allows_a_connection(run, rejected, server):
    write_raster("tile.tif", CELLS, **UTM)
    url = f"{server.url}/tile.tif"
    write_mosaic("outer.vrt", write_mosaic("inner.vrt", url))
    assert "--allow-network" in rejected("count", "outer.vrt", env=NO_PROXY)
    rejected("count", "tile.tif", "--assign-crs", url.replace("http", "HTTP"), env=NO_PROXY)
    Path("service.xml").write_text(
        f'<GDAL_WMS><Service name="TMS"><ServerUrl>{url}</ServerUrl></Service><DataWindow>'
        "<UpperLeftX>0</UpperLeftX><UpperLeftY>1</UpperLeftY><LowerRightX>1</LowerRightX>"
        "<LowerRightY>0</LowerRightY><TileLevel>0</TileLevel></DataWindow></GDAL_WMS>"
    )
    rejected("count", "service.xml", env=NO_PROXY)
    point = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [-75, 36.14]}}
    link = {"type": "link", "properties": {"href": url, "type": "proj4"}}
    collection = {"type": "FeatureCollection", "crs": link, "features": [point]}
    Path("stops.geojson").write_text(json.dumps(collection))
    rejected("band", "tile.tif", "--stops", "stops.geojson", env=NO_PROXY)
    assert server.connection_count == 0
    for arguments in ([url], ["outer.vrt", "--allow-network"]):
        assert run("count", *arguments, "--json", env=NO_PROXY).json["regions"] == REGION_COUNT


@pytest.mark.parametrize("source", ["tile.tif", "GTIFF_DIR:1:tile.tif"])
def test_sources_are_protected_at_any_depth(run, rejected, source):
    Path("tiles").mkdir()
    write_raster("tiles/tile.tif", CELLS)
    write_mosaic("all.vrt", write_mosaic("row.vrt", write_mosaic("tiles/part.vrt", source)))
    assert "also an input" in rejected("label", "all.vrt", "-o", "tiles/tile.tif", "--overwrite")


def test_a_cycle_of_mosaics(rejected):
    write_mosaic("a.vrt", write_mosaic("b.vrt", "a.vrt"))
    assert "a.vrt" in rejected("count", "a.vrt")


def test_an_image_name_is_never_a_mosaic(rejected):
    write_mosaic("map.png", write_raster("tile.tif", CELLS))
    assert "rename it to .vrt" in rejected("count", "map.png")
    assert "rename it to .vrt" in rejected("count", write_mosaic("outer.vrt", "map.png"))


def test_a_raw_band_reads_only_its_own_data(run, rejected):
    Path("maps").mkdir()
    for name in ("maps/cells.raw", "maps/notes.txt", "outside.raw"):
        CELLS.tofile(name)
    Path("maps/link.raw").symlink_to("../outside.raw")
    assert np.array_equal(read_cells(run, write_raw_mosaic("maps/in.vrt", "cells.raw")), CELLS)
    for source in ("notes.txt", "../outside.raw", "link.raw"):
        write_mosaic("outer.vrt", write_raw_mosaic("maps/in.vrt", source))
        rejected("count", "outer.vrt")
    os.truncate("maps/cells.raw", CELLS.size - 1)
    rejected("count", write_raw_mosaic("maps/in.vrt", "cells.raw"))


@pytest.mark.parametrize(
    ("name", "driver"),
    [("in.img", "ENVI"), ("in.nc", "netCDF"), ("in.pix", "PCIDSK"), ("in.map", "PCRaster")],
)
def test_a_truncated_file_is_noticed_alone_and_in_a_mosaic(run, rejected, name, driver):
    copy_raster(write_raster("whole.tif", CELLS.astype("f4"), **UTM), name, driver=driver)
    write_mosaic("outer.vrt", write_mosaic("inner.vrt", name))
    for path in (name, "outer.vrt"):
        assert run("count", path, "--json").json["regions"] == REGION_COUNT
    os.truncate(name, Path(name).stat().st_size - 1000)
    for path in (name, "outer.vrt"):
        assert name in rejected("count", path)


def test_a_deflate_checksum_is_verified(rejected):
    """libtiff stops once a strip is full, and so misses the checksum of a longer stream."""
    stream = bytearray(zlib.compress(CELLS.tobytes() + bytes(9)))
    stream[-1] ^= 1
    layout = {"shape": CELLS.shape, "dtype": "u1", "compression": "zlib", "rowsperstrip": 40}
    tifffile.imwrite("in.tif", iter([bytes(stream)]), **layout)
    for path in ("in.tif", write_mosaic("in.vrt", "in.tif")):
        assert "checksum" in rejected("count", path)


def test_unusual_tags_and_names_are_not_damage(run):
    extra_tags = [(65000, "H", 1, 7, True), (305, "s", 0, "Scanner####", True)]
    tifffile.imwrite("shortgrass_corrupt.tif", CELLS, extratags=extra_tags, software=False)
    content = Path("shortgrass_corrupt.tif").read_bytes().replace(b"####", b"\0v1\0")
    entry = (65000).to_bytes(2, "little") + b"\3\0"
    assert entry + b"\1" in content
    Path("shortgrass_corrupt.tif").write_bytes(content.replace(entry + b"\1", entry + b"\0"))
    for path in ("shortgrass_corrupt.tif", write_mosaic("in.vrt", "shortgrass_corrupt.tif")):
        assert run("count", path, "--json").json["regions"] == REGION_COUNT


def test_the_memory_of_a_progressive_jpeg_is_planned_for(run, rejected):
    image = Image.fromarray(make_noise((60, 60), high=2) * 255).resize((6000, 6000), 0)
    image.save("baseline.jpg")
    image.save("progressive.jpg", progressive=True)
    run("count", "baseline.jpg", "--max-memory", "110M")
    assert "of memory" in rejected("count", "progressive.jpg", "--max-memory", "110M")
