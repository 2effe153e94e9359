from pathlib import Path

import numpy as np
import pytest
from grids import UTM, write_raster
from PIL import Image
from reading import make_noise, read_cells

VOLUME = make_noise((12, 10, 15))


@pytest.fixture
def slices(tmp_path):
    directory = tmp_path / "scan"
    directory.mkdir()
    for index, cells in enumerate(VOLUME):
        Image.fromarray(cells).save(directory / f"s2_{index}.tif")
    (directory / "notes.txt").write_text("Not a slice")
    (directory / "._s2_0.tif").write_text("Not a slice")
    return directory


def test_slices_are_in_numeric_order_and_protected(run, rejected, slices):
    assert np.array_equal(read_cells(run, slices), VOLUME)
    assert np.array_equal(read_cells(run, slices, "--select", "z=10"), VOLUME[10])
    assert "also an input" in rejected("label", slices, "-o", slices / "s2_7.tif", "--overwrite")


def test_slices_must_form_one_sequence(rejected, slices):
    Image.fromarray(VOLUME[5, 1:]).save(slices / "s2_5.tif")
    assert "s2_5.tif: differs from" in rejected("count", slices)
    (slices / "s2_5.tif").rename(slices / "s3_5.tif")
    assert "differ in one number only" in rejected("count", slices)
    (slices / "s3_5.tif").unlink()
    assert "a slice is missing" in rejected("count", slices)


def test_maps_are_not_slices(run, rejected):
    Path("years").mkdir()
    for year in (0, 1):
        write_raster(f"years/{2000 + year}.tif", VOLUME[year], **UTM)
    assert "--select series=0" in rejected("count", "years")
    assert np.array_equal(read_cells(run, "years", "--select", "series=1"), VOLUME[1])


def test_a_directory_of_dicom_files(rejected):
    Path("scan").mkdir()
    Path("scan/IM0001").write_bytes(bytes(128) + b"DICM")
    assert "dcm2niix" in rejected("count", "scan")
