"""TIFF outputs as imaging programs and GDAL read them."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import SimpleITK
import tifffile
from grids import UTM, expected_labels, open_raster, patches, write_raster
from PIL import Image

IMAGEJ = Path("/usr/share/java/ij.jar")
IMAGEJ_PROGRAM = """
public class Describe {
  public static void main(String[] arguments) {
    var image = new ij.io.Opener().openImage(arguments[0]);
    long sum = 0;
    for (int page = 1; page <= image.getStackSize(); ++page) {
      for (float value : (float[]) image.getStack().getPixels(page)) sum += (long) value;
    }
    var sizes = image.getCalibration();
    System.out.println(image.getNSlices() + " " + sum + " " + sizes.pixelDepth + " "
        + sizes.pixelHeight + " " + sizes.pixelWidth);
  }
}
"""


def write_calibrated_volume(path):
    volume = patches((3, 300, 270))
    metadata = {"axes": "ZYX", "spacing": 2.5, "unit": "um"}
    tifffile.imwrite(path, volume, imagej=True, resolution=(4, 2), metadata=metadata)
    return volume


@pytest.mark.parametrize("shape", [(7, 5), (600, 700), (2, 70_000), (4, 300, 270)])
def test_labels_without_georeferencing_open_in_itk_and_tifffile(run, shape):
    cells = patches(shape)
    np.save("in.npy", cells)
    run("label", "in.npy", "-o", "out.tif")
    expected = expected_labels(cells)
    assert np.array_equal(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage("out.tif")), expected)
    assert np.array_equal(tifffile.imread("out.tif"), expected)


def test_colors_open_in_itk(run):
    colors = np.uint8([[9, 200, 30], [250, 0, 7], [0, 0, 90], [1, 2, 3]])[patches((300, 270))]
    Image.fromarray(colors).save("in.png")
    run("sieve", "in.png", "--min-size", 1, "-o", "out.tif")
    assert np.array_equal(
        SimpleITK.GetArrayFromImage(SimpleITK.ReadImage("out.tif"))[..., :3], colors
    )


@pytest.mark.skipif(
    not (IMAGEJ.exists() and shutil.which("javac")), reason="needs ImageJ and a JDK"
)
def test_labels_and_voxel_sizes_open_in_imagej(run):
    volume = write_calibrated_volume("in.tif")
    run("label", "in.tif", "-o", "out.tif")
    Path("Describe.java").write_text(IMAGEJ_PROGRAM)
    command = ["java", "-Djava.awt.headless=true", "-cp", IMAGEJ, "Describe.java", "out.tif"]
    numbers = [float(word) for word in subprocess.check_output(command).split()]
    assert numbers == [3, expected_labels(volume).sum(), 2.5, 0.5, 0.25]


@pytest.mark.parametrize("job", [["label"], ["sieve", "--min-size", 2]])
def test_voxel_sizes_are_kept(run, job):
    write_calibrated_volume("in.tif")
    run(*job, "in.tif", "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.series[0].axes == "ZYX"
        assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (2.5, "um")
        assert file.pages[0].resolution == file.pages[-1].resolution == (4, 2)


def test_every_page_has_the_nodata_value(run):
    np.save("in.npy", patches((3, 9, 9)))
    run("label", "in.npy", "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert [page.tags["GDAL_NODATA"].value for page in file.pages] == ["0"] * 3


def test_labels_are_marked(run):
    run("label", "-", "-o", "out.tif", stdin="ab\nba")
    with open_raster("out.tif") as raster:
        assert raster.tags()["GRIDREACH_LABELS"] == "1"


def test_sieve_keeps_class_names_and_the_attribute_table(run):
    write_raster("in.tif", patches((30, 30)), **UTM)
    Path("in.tif.aux.xml").write_text("""<PAMDataset><PAMRasterBand band="1">
        <CategoryNames><Category/><Category>Forêt &amp; scrub</Category></CategoryNames>
        <GDALRasterAttributeTable tableType="thematic">
          <FieldDefn index="0"><Name>Value</Name><Type>0</Type><Usage>5</Usage></FieldDefn>
          <FieldDefn index="1"><Name>Cover</Name><Type>2</Type><Usage>2</Usage></FieldDefn>
          <FieldDefn index="2"><Name>Albedo</Name><Type>1</Type><Usage>0</Usage></FieldDefn>
          <Row index="0"><F>1</F><F>Water</F><F>0.0625</F></Row>
          <Row index="1"><F>3</F><F>Ice</F><F>0.7</F></Row>
        </GDALRasterAttributeTable></PAMRasterBand></PAMDataset>""")
    run("sieve", "in.tif", "--min-size", 3, "-o", "out.tif")

    def read_classes(path):
        info = json.loads(subprocess.check_output(["gdalinfo", "-json", path]))
        return info["bands"][0]["categories"], info.get("rat") or info["bands"][0]["rat"]

    assert read_classes("out.tif") == read_classes("in.tif")


def test_overwriting_removes_the_previous_world_file(run):
    write_raster("out.tif", patches((9, 9)), **UTM, profile="BASELINE", tfw="yes")
    run("label", "-", "-o", "out.tif", "--overwrite", stdin="ab\nba")
    assert [path.name for path in Path().iterdir()] == ["out.tif"]


def test_world_file_of_the_input_is_never_removed(run):
    write_raster("map.tiff", patches((9, 9)), **UTM, profile="BASELINE", tfw="yes")
    Path("map.tiff.aux.xml").unlink()
    run("label", "map.tiff", "-o", "map.tif", "--overwrite")
    assert Path("map.tfw").exists()
