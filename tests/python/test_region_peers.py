"""The same answers as cc3d, scikit-image and SciPy, wherever they do the same job."""

import csv
import gzip

import cc3d
import numpy as np
import pytest
import rasterio
import scipy.ndimage
import skimage.measure
from oracles import assert_labels, in_scan_order, patches

import gridreach

NEIGHBORS = {2: [4, 8], 3: [6, 18, 26]}
CASES = [(seed, axes, rank) for seed in range(8) for axes in (2, 3) for rank in range(1, axes + 1)]


def make_random_grid(seed, axes, classes=3):
    shape = np.random.default_rng(seed).integers(3, 200 if axes == 2 else 30, axes)
    grid = patches(seed, shape, classes, np.uint16)
    return np.asfortranarray(grid) if seed % 2 else grid


def assert_same_partition(ours, theirs):
    """Labels correspond one to one. It takes no sort, as some volumes are large."""
    (labels, count), (other, other_count) = ours, theirs
    assert count == other_count
    flat, other = (
        np.ravel(it, "F" if labels.flags.f_contiguous else "C") for it in (labels, other)
    )
    counterpart = np.zeros(count + 1, other.dtype)
    counterpart[flat] = other
    assert counterpart[0] == 0
    assert len(np.unique(counterpart)) == count + 1
    assert np.array_equal(counterpart[flat], other)


@pytest.mark.parametrize(("seed", "axes", "rank"), CASES)
def test_label(seed, axes, rank):
    grid, neighbors = make_random_grid(seed, axes), NEIGHBORS[axes][rank - 1]
    ours = gridreach.label(grid, connectivity=neighbors, background=0)
    assert_same_partition(
        ours, cc3d.connected_components(grid, connectivity=neighbors, return_N=True)
    )
    assert_labels(ours, skimage.measure.label(grid, connectivity=rank, return_num=True))
    structure = scipy.ndimage.generate_binary_structure(axes, rank)
    assert_labels(
        gridreach.label(grid == 1, connectivity=rank), scipy.ndimage.label(grid == 1, structure)
    )


@pytest.mark.parametrize(("seed", "axes", "rank"), CASES)
def test_tolerance_is_delta(seed, axes, rank):
    """No value is near zero: at 8 neighbors, cc3d 4.1 joins those to cells that are not close."""
    grid, neighbors = make_random_grid(seed, axes, classes=40) * 2, NEIGHBORS[axes][rank - 1]
    grid[grid > 0] += 10
    assert_same_partition(
        gridreach.label(grid, connectivity=neighbors, background=0, tolerance=4),
        cc3d.connected_components(grid, connectivity=neighbors, delta=4, return_N=True),
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("axes", "neighbors"), [(2, 4), (2, 8), (3, 6)])
def test_wrap_is_periodic_boundary(seed, axes, neighbors):
    grid = make_random_grid(seed, axes)
    theirs = cc3d.connected_components(grid, connectivity=neighbors, periodic_boundary=True)
    ours = gridreach.label(grid, connectivity=neighbors, background=0, wrap=True)[0]
    np.testing.assert_array_equal(ours, in_scan_order(theirs))


@pytest.mark.parametrize("axes", [2, 3])
def test_measure_is_regionprops(axes):
    grid = patches(9, (30, 40) if axes == 2 else (8, 9, 10))
    intensity = np.random.default_rng(9).normal(size=grid.shape)
    spacing = (2, 3, 5)[:axes]
    ours = gridreach.measure(grid, background=0, intensity=intensity, spacing=spacing)
    labels = skimage.measure.label(grid, connectivity=1)
    renamed = {"num_pixels": "size", **{f"intensity_{it}": it for it in ("min", "mean", "max")}}
    theirs = skimage.measure.regionprops_table(
        labels, intensity, ["label", "bbox", "centroid", *renamed]
    )
    theirs |= skimage.measure.regionprops_table(labels, properties=["area"], spacing=spacing)
    for name, column in theirs.items():
        np.testing.assert_allclose(ours[renamed.get(name, name)], column, err_msg=name)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", [(300, 400), (3, 70_000), (70_000, 3), (40, 50, 60)])
def test_measure_with_many_regions_and_long_sides(shape, threads, order):
    grid = np.random.default_rng(0).integers(0, 4, shape, np.uint8)
    ours = gridreach.measure(np.asarray(grid, order=order), background=0, threads=threads)
    labels = skimage.measure.label(grid, connectivity=1).ravel()
    sizes = np.bincount(labels)[1:]
    assert np.array_equal(ours["size"], sizes)
    boxes = scipy.ndimage.find_objects(labels.reshape(shape))
    for axis, indices in enumerate(np.indices(shape)):
        sums = np.bincount(labels, indices.ravel())[1:]
        np.testing.assert_allclose(ours[f"centroid-{axis}"], sums / sizes)
        assert ours[f"bbox-{axis}"].tolist() == [box[axis].start for box in boxes]
        assert ours[f"bbox-{axis + len(shape)}"].tolist() == [box[axis].stop for box in boxes]


def test_masked_intensity_is_left_out():
    intensity = np.ma.array([[1, 50, 3, 7]], mask=[[0, 1, 0, 1]])
    table = gridreach.measure([[1, 1, 1, 2]], intensity=intensity)
    np.testing.assert_array_equal([table["mean"], table["max"]], [[2, np.nan], [3, np.nan]])


@pytest.mark.parametrize("seed", range(4))
def test_contacts_and_dust(seed):
    grid = make_random_grid(seed, 3)
    pairs = gridreach.contacts(grid, background=0)
    theirs = cc3d.contacts(gridreach.label(grid, background=0)[0], connectivity=6)
    assert {(a, b): faces for a, b, faces in zip(*pairs.values(), strict=True)} == theirs
    dusted = cc3d.dust(grid, threshold=5, connectivity=6)
    np.testing.assert_array_equal(gridreach.sieve(grid, 5, background=0, fill=0), dusted)


def load_grid(path):
    if path.suffix in (".tif", ".png"):
        with rasterio.open(path) as raster:
            return raster.read(1, masked=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return np.load(file)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_published_counts(shared_data):
    with (shared_data / "counts.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    for row in rows:
        grid = load_grid(shared_data / row["file"])
        counts = [gridreach.count(grid, connectivity=rank) for rank in (1, grid.ndim)]
        assert counts == [int(row["regions_4_or_6"]), int(row["regions_8_or_26"])], row["file"]


@pytest.mark.parametrize("name", ["aal.npy", "aicha.npy", "natbrainlab.npy"])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_brain_atlases(shared_data, name, rank):
    volume = load_grid(shared_data / "volumes" / name)
    ours = gridreach.label(volume, connectivity=rank, background=0)
    neighbors = NEIGHBORS[3][rank - 1]
    assert_same_partition(
        ours, cc3d.connected_components(volume, connectivity=neighbors, return_N=True)
    )
    assert_same_partition(ours, skimage.measure.label(volume, connectivity=rank, return_num=True))
    structure = scipy.ndimage.generate_binary_structure(3, rank)
    assert_same_partition(
        gridreach.label(volume > 0, connectivity=rank), scipy.ndimage.label(volume, structure)
    )


def test_connectomics(shared_data):
    volume = load_grid(shared_data / "volumes" / "connectomics.npy.gz")
    ours = gridreach.label(volume, connectivity=26, background=0)
    assert ours[1] == 3619
    assert_same_partition(ours, cc3d.connected_components(volume, connectivity=26, return_N=True))
