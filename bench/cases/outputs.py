"""The two parts of writing a GeoTIFF that bypass GDAL."""

import shutil
from functools import partial

import rasterio

import gridreach
from bench.cases.command import command, generated, remover
from bench.harness import Case, Trial, shared


def write_blocks(setting):
    """The peer runs in this process, so only our time includes starting and loading GDAL."""
    path, output = generated((8192, 8192), ".tif")(setting), setting.directory / "out.tif"

    def label_and_write_with_gdal():
        with rasterio.open(path) as raster:
            labels, region_count = gridreach.label(raster.read(1), threads=1)
            profile = raster.profile | {"dtype": "uint32", "nodata": 0, "zlevel": 1}
        with rasterio.open(output, "w", **profile) as raster:
            raster.write(labels, 1)
        return region_count

    peers = {"GDAL's writer, Deflate level 1": label_and_write_with_gdal}
    return Trial(command("label", path, "-o", output), peers, reset=remover(output))


def copy_geotiff_tags(setting):
    """With a CRS in a sidecar, the command passes the georeferencing through GDAL and PROJ."""
    path, output = shared("data/classes/augusta_nlcd.tif"), setting.directory / "out.tif"
    copy = shutil.copy(path, setting.directory / "copy.tif")
    with rasterio.open(path) as raster:
        sidecar = f"<PAMDataset><SRS>{raster.crs.to_wkt()}</SRS></PAMDataset>"
    (setting.directory / "copy.tif.aux.xml").write_text(sidecar)
    peers = {"the command through GDAL": command("label", copy, "-o", output)}
    return Trial(command("label", path, "-o", output), peers, reset=remover(output))


def cases():
    case = partial(Case, interface="command")
    yield case("TIFF block writer", "8192² patches", write_blocks, target_ratio=1.25)
    yield case("GeoTIFF tag copy", "augusta_nlcd.tif", copy_geotiff_tags, target_ratio=1.1)
