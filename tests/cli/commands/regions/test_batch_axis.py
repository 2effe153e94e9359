import nibabel as nib
import numpy as np
import pytest
import SimpleITK
import tifffile
from grids import expected_labels, patches
from reading import read_cells, read_labels

STACK = patches((4, 3, 20, 30))


def label_separately(items):
    labels = np.stack([expected_labels(item) for item in items])
    counts = labels.reshape(len(items), -1).max(1)
    return (labels.T + np.cumsum(counts) - counts).T


@pytest.fixture(params=["in.tif", "in.nii.gz", "in.npy"])
def arguments(request, tmp_path):
    """A file with the axes Z, C, Y and X."""
    path = tmp_path / request.param
    if path.suffix == ".tif":
        tifffile.imwrite(path, STACK, imagej=True, metadata={"axes": "ZCYX"})
    elif path.suffix == ".npy":
        np.save(path, STACK)
    else:
        nib.save(nib.Nifti1Image(STACK.T, np.eye(4)), path)
    return [path, "--axes", "ZCYX"]


def test_each_channel_is_labeled_separately(run, arguments):
    expected = label_separately(STACK.swapaxes(0, 1))
    assert np.array_equal(read_labels(run, *arguments, "--batch", "c"), expected)
    result = run("count", *arguments, "--batch", "c", "--json").json
    assert (result["regions"], result["connectivity"]) == (expected.max(), 6)
    rows = run("measure", *arguments, "--batch", "c", "--json").json["rows"]
    assert [row["c"] for row in rows] == [c for c in range(3) for _ in np.unique(expected[c])]


def test_a_spatial_axis_can_be_a_batch(run, arguments):
    labels = read_labels(run, *arguments, "--select", "c=1", "--batch", "z")
    assert np.array_equal(labels, label_separately(STACK[:, 1]))


@pytest.mark.parametrize("axis", ["t", "c"])
@pytest.mark.parametrize("output", ["out.tif", "out.nii", "out.nrrd"])
def test_outputs_keep_the_batch_axis(run, rejected, output, axis):
    np.save("in.npy", STACK)
    arguments = ["in.npy", "--axes", f"{axis}ZYX", "--batch", axis]
    run("sieve", *arguments, "--min-size", 1, "-o", output)
    if output == "out.tif":  # ImageJ cannot store channels as the slowest axis.
        axis = "t"
    assert f"--batch {axis}" in rejected("count", output)
    assert np.array_equal(read_cells(run, output, "--batch", axis), STACK)
    if output == "out.nrrd":
        assert SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(output)).size == STACK.size


def test_each_channel_gives_intensity_columns(run):
    intensity = np.stack([STACK[:, 1] * 0 + 5, STACK[:, 1] * 0 + 9], axis=1)
    tifffile.imwrite("image.tif", intensity, imagej=True, metadata={"axes": "ZCYX"})
    np.save("mask.npy", np.ones_like(STACK[:, 0]))
    arguments = ["mask.npy", "--intensity", "image.tif", "--properties", "intensity_mean"]
    (row,) = run("measure", *arguments, "--json").json["rows"]
    assert [value for key, value in row.items() if key.startswith("intensity_mean")] == [5, 9]
