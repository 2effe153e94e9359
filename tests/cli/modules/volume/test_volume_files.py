import bz2
import gzip
import os
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import SimpleITK
import tifffile
from grids import expected_labels, patches
from reading import make_noise, read_cells, sum_areas
from scipy.spatial.transform import Rotation

VOLUME = patches((6, 20, 30), dtype="i2")
ROTATION = Rotation.from_euler("xyz", [10, 20, 100], degrees=True).as_matrix() * [1, -1, 1]
AFFINE = nib.affines.from_matvec(ROTATION * [0.5, 0.75, 2], [10, -20, 30])
FORMATS = ["nii", "nii.gz", "nrrd"]


def write_volume(path, compresses=False):
    image = SimpleITK.GetImageFromArray(VOLUME)
    image.SetSpacing([0.5, 0.75, 2])
    image.SetOrigin([10, -20, 30])
    image.SetDirection(ROTATION.ravel())
    SimpleITK.WriteImage(image, path, compresses)
    return image


def get_geometry(image):
    return [*image.GetOrigin(), *image.GetSpacing(), *image.GetDirection()]


def write_nrrd(fields, body):
    Path("in.nrrd").write_bytes(f"NRRD0004\ntype: short\n{fields}\n\n".encode() + body)
    return "in.nrrd"


@pytest.mark.parametrize("source", [*FORMATS, "nhdr", "hdr", "img.gz"])
def test_outputs_are_in_the_position_of_the_input(run, source):
    image = write_volume(f"in.{source}")
    assert sum_areas(run, f"in.{source}") == pytest.approx(VOLUME.size * 0.75)
    for target in FORMATS:
        run("label", f"in.{source}", "-o", f"out.{target}")
        labels = SimpleITK.ReadImage(f"out.{target}")
        assert np.array_equal(SimpleITK.GetArrayFromImage(labels), expected_labels(VOLUME))
        assert get_geometry(labels) == pytest.approx(get_geometry(image), abs=1e-5)


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Nifti2Image])
@pytest.mark.parametrize("byte_order", "<>")
def test_nifti_keeps_both_transforms_and_its_scale(run, kind, byte_order):
    image = kind(VOLUME.T, None, kind.header_class(endianness=byte_order), dtype="i2")
    image.set_qform(AFFINE, "scanner")
    image.set_sform(np.diag([-0.5, 0.75, 2, 1]), "mni")
    image.header.set_slope_inter(2, -1)
    nib.save(image, "in.nii.gz")
    run("sieve", "in.nii.gz", "--min-size", 1, "-o", "out.nii")
    copy = nib.load("out.nii")
    assert np.array_equal(copy.get_fdata(), 2 * VOLUME.T - 1)
    assert np.allclose(copy.get_qform(), AFFINE, atol=1e-5)
    assert np.allclose(copy.get_sform(), image.get_sform())
    assert (copy.header["qform_code"], copy.header["sform_code"]) == (1, 4)


@pytest.mark.parametrize("name", ["in.nii", "in.nii.gz"])
def test_a_nifti_time_series(run, rejected, name):
    frames = make_noise((3, 6, 20, 30))
    nib.save(nib.Nifti1Image(frames.T, AFFINE), name)
    assert "has 3 frames" in rejected("count", name)
    assert np.array_equal(read_cells(run, name, "--select", "t=1"), frames[1])
    assert np.array_equal(read_cells(run, name, "--select", "t=2,x=7"), frames[2, ..., 7])
    run("label", name, "--select", "t=1,y=4", "-o", "out.nii")
    expected = AFFINE @ [[1, 0, 0, 0], [0, 0, 1, 4], [0, 1, 0, 0], [0, 0, 0, 1]]
    assert np.allclose(nib.load("out.nii").affine, expected, atol=1e-5)


@pytest.mark.parametrize("extension", FORMATS)
def test_voxel_sizes_of_a_tiff_and_the_label_marker_are_kept(run, extension):
    metadata = {"axes": "ZYX", "spacing": 2, "unit": "um"}
    tifffile.imwrite("in.tif", VOLUME, imagej=True, resolution=(4, 4), metadata=metadata)
    run("label", "in.tif", "--background", 0, "-o", f"out.{extension}")
    assert sum_areas(run, f"out.{extension}") == pytest.approx(np.count_nonzero(VOLUME) / 8)


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("shape", [(20, 30), (2, 40_000)])
def test_2d_outputs(run, extension, shape):
    cells = patches(shape)
    np.save("in.npy", cells)
    run("sieve", "in.npy", "--min-size", 1, "-o", name := f"out.{extension}")
    assert np.array_equal(read_cells(run, name), cells)
    if extension == "nrrd":
        assert np.array_equal(SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(name)), cells)
    else:
        assert np.array_equal(nib.load(name).get_fdata().T, cells)


@pytest.mark.parametrize(
    ("encoding", "encode"),
    [
        ("raw", lambda cells: cells.tobytes()),
        (
            "gzip",
            lambda cells: gzip.compress(cells[:2].tobytes()) + gzip.compress(cells[2:].tobytes()),
        ),
        ("bzip2", lambda cells: bz2.compress(cells.tobytes())),
        ("ascii", lambda cells: " ".join(map(str, cells.ravel())).encode()),
    ],
)
def test_nrrd_encodings_and_channels(run, rejected, encoding, encode):
    cells = make_noise((6, 20, 30, 2), ">i2")
    fields = "dimension: 4\nsizes: 2 30 20 6\nkinds: vector domain domain domain\nendian: big"
    write_nrrd(f"{fields}\nencoding: {encoding}", encode(cells))
    assert "has 2 channels" in rejected("count", "in.nrrd")
    assert np.array_equal(read_cells(run, "in.nrrd", "--select", "c=1"), cells[..., 1])
    write_nrrd(f"{fields}\nencoding: {encoding}", encode(cells)[:-50])
    assert "truncated" in rejected("count", "in.nrrd", "--select", "c=1")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_truncated_volume_is_an_error(rejected, extension):
    write_volume(name := f"in.{extension}", compresses=True)
    size = Path(name).stat().st_size
    for kept in (size - 3, size * 2 // 3, 100):
        os.truncate(name, kept)
        assert "truncated" in rejected("label", name, "-o", "out.nii")


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_a_header_that_claims_too_much(rejected, compress):
    content = bytearray(nib.Nifti1Image(VOLUME.T, AFFINE).to_bytes())
    content[42:48] = np.array([30_000] * 3, "<i2").tobytes()
    Path(name := "in.nii" if compress is bytes else "in.nii.gz").write_bytes(compress(content))
    assert "its header claims" in rejected("count", name)


def test_a_gzip_checksum_is_verified(rejected):
    content = bytearray(gzip.compress(nib.Nifti1Image(VOLUME.T, AFFINE).to_bytes()))
    content[-6] ^= 1
    Path("in.nii.gz").write_bytes(content)
    assert "damaged" in rejected("count", "in.nii.gz")


def test_a_detached_header_reads_only_its_own_data(rejected):
    VOLUME.tofile("notes.txt")
    write_nrrd("dimension: 1\nsizes: 9\nendian: little\nencoding: raw\ndata file: notes.txt", b"")
    assert "raw data file" in rejected("count", "in.nrrd")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_volume_through_a_pipe(run, extension):
    write_volume(name := f"in.{extension}")
    assert np.array_equal(read_cells(run, "-", stdin=Path(name).read_bytes()), VOLUME)
