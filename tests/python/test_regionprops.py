"""Every property against scikit-image."""

import numpy as np
import pytest
import skimage.measure
import tifffile
from scipy import ndimage

import gridreach

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::FutureWarning")

SHAPE_PROPERTIES = [
    *["label", "num_pixels", "area", "area_bbox", "area_filled", "bbox", "centroid"],
    *["centroid_local", "equivalent_diameter_area", "euler_number", "extent", "inertia_tensor"],
    *["inertia_tensor_eigvals", "axis_major_length", "axis_minor_length", "moments"],
    *["moments_central", "moments_normalized"],
]
HULL_PROPERTIES = ["area_convex", "solidity", "feret_diameter_max"]
PLANE_PROPERTIES = ["eccentricity", "orientation"]
SQUARE_CELL_PROPERTIES = ["perimeter", "perimeter_crofton"]
INTENSITY_PROPERTIES = [
    *["intensity_min", "intensity_mean", "intensity_max", "intensity_median", "intensity_std"],
    *["centroid_weighted", "centroid_weighted_local", "moments_weighted"],
    *["moments_weighted_central", "moments_weighted_normalized"],
]
LAYOUTS = {
    "row-major": np.ascontiguousarray,
    "column-major": np.asfortranarray,
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "rolled axes": lambda array: np.moveaxis(np.moveaxis(array, 0, -1).copy(), -1, 0),
}


def list_properties(axis_count, spacing):
    names = SHAPE_PROPERTIES + HULL_PROPERTIES + INTENSITY_PROPERTIES
    if axis_count == 2:
        names += PLANE_PROPERTIES
        names += SQUARE_CELL_PROPERTIES if len(set(np.atleast_1d(spacing))) == 1 else []
        names += ["moments_hu", "moments_weighted_hu"] if spacing is None else []
    return names


def assert_matches_skimage(labels, intensity, properties, spacing=None):
    expected = skimage.measure.regionprops_table(labels, intensity, properties, spacing=spacing)
    found = gridreach.regionprops_table(labels, intensity, properties, spacing=spacing)
    assert list(found) == list(expected)
    for name, column in expected.items():
        assert found[name].dtype == column.dtype, name
        rows, tolerance = np.ones(len(column), bool), 1e-6
        if name == "orientation":
            # Rounding decides the angle of a region with equal variances, and the sign of pi / 2.
            tensor = skimage.measure.regionprops_table(
                labels, None, ["inertia_tensor"], spacing=spacing
            )
            rows = ~np.isclose(tensor["inertia_tensor-0-0"], tensor["inertia_tensor-1-1"])
            column = column + np.pi * np.round((found[name] - column) / np.pi)
        elif name.startswith(("moments_central", "moments_weighted_central")):
            # Odd moments cancel, so their error is relative to the raw moment.
            tolerance += 1e-12 * np.abs(expected[name.replace("_central", "")])
        close = np.isclose(found[name], column, rtol=1e-6, atol=tolerance, equal_nan=True)
        assert close[rows].all(), (name, found[name][~close], column[~close])


def make_fragmented_ids(rng, shape):
    """Blobs with holes and specks, where several blobs share each id."""
    heights = ndimage.gaussian_filter(rng.standard_normal(shape), rng.uniform(0.5, 2))
    mask = (heights > np.quantile(heights, rng.uniform(0.3, 0.8))) ^ (rng.random(shape) < 0.03)
    pieces, count = ndimage.label(mask)
    ids = rng.choice(rng.integers(1, 999, count // 2 + 1), count)
    return np.append(0, ids).astype(np.int32)[pieces]


def remove_flat_objects(labels):
    """scikit-image finds no hull for an object whose cells lie in one plane."""
    for label in np.unique(labels[labels > 0]):
        cells = np.argwhere(labels == label)
        if np.linalg.matrix_rank(cells - cells[0]) < 3:
            labels[labels == label] = 0


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis_count", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_random_objects(seed, axis_count, layout):
    rng = np.random.default_rng([seed, axis_count, list(LAYOUTS).index(layout)])
    shape = tuple(rng.integers(8, 60 if axis_count == 2 else 20, axis_count))
    labels = make_fragmented_ids(rng, shape)
    if axis_count == 3:
        remove_flat_objects(labels)
    spacing = [None, 0.3, tuple(rng.uniform(0.3, 3, axis_count))][seed]
    intensity = rng.uniform(1, 9, shape + [(), (1,), (3,)][rng.integers(3)])
    properties = list_properties(axis_count, spacing)
    assert_matches_skimage(LAYOUTS[layout](labels), intensity, properties, spacing)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (1, 6, 7), (6, 1, 7), (6, 7, 1)])
def test_axes_of_length_one_are_spatial(shape):
    rng = np.random.default_rng(0)
    labels = rng.integers(1, 3, shape)
    spacing = 2.0 if len(shape) == 2 else (2.0, 3.0, 0.5)
    properties = list_properties(len(shape), spacing)
    if len(shape) == 3:
        properties = [name for name in properties if name not in HULL_PROPERTIES]
    assert_matches_skimage(labels, rng.integers(1, 99, shape, np.uint8), properties, spacing)


@pytest.mark.parametrize("shape", [(12, 300_000), (300_000, 12)])
def test_objects_far_from_the_origin(shape):
    rng = np.random.default_rng(1)
    labels, intensity = np.zeros(shape, np.int32), np.zeros(shape)
    labels[-12:, -12:] = make_fragmented_ids(rng, (12, 12))
    intensity[-12:, -12:] = 1e7 + rng.random((12, 12))
    assert_matches_skimage(labels, intensity, list_properties(2, None))


def test_deviation_of_large_values_across_strips():
    labels = np.ones((2100, 1000), np.uint8)
    intensity = 1e9 + np.random.default_rng(2).random(labels.shape) + np.arange(2100)[:, None] / 999
    table = gridreach.regionprops_table(labels, intensity, ["intensity_std"])
    assert table["intensity_std"] == pytest.approx([(intensity - 1e9).std()], rel=1e-9)


def test_runs_longer_than_a_scan_block():
    labels = np.zeros((5, 40_000), np.uint8)
    labels[1:4, 7:] = labels[0, 20_000:30_000] = 1
    labels[2, 100:39_000] = 0
    properties = ["area_filled", "euler_number", "inertia_tensor", "perimeter", "perimeter_crofton"]
    assert_matches_skimage(labels, None, properties)


def test_nuclei_in_2d(shared_data):
    labels = tifffile.imread(shared_data / "classes/nuclei_mask.tif")
    image = tifffile.imread(shared_data / "imaging/nuclei_image.tif")
    assert_matches_skimage(labels, image, list_properties(2, None))


def test_nuclei_in_3d(shared_data):
    labels = tifffile.imread(shared_data / "imaging/nuclei_mask_3d.tif")
    remove_flat_objects(labels)
    assert_matches_skimage(labels, None, SHAPE_PROPERTIES + HULL_PROPERTIES, (2.0, 0.5, 0.5))


def test_channels_of_an_ome_stack(shared_data):
    with tifffile.TiffFile(shared_data / "imaging/multi-channel-z-series.ome.tif") as file:
        stack = np.moveaxis(file.asarray(), file.series[0].axes.index("C"), -1).astype(float) + 129
    labels, _ = gridreach.label(stack[..., 0] > stack[..., 0].mean())
    assert_matches_skimage(labels, stack, ["label", *INTENSITY_PROPERTIES])


def test_nan_intensity_propagates_within_its_object_and_channel():
    labels = np.array([[1, 1, 0, 2, 2]])
    intensity = np.arange(1.0, 11).reshape(1, 5, 2)
    intensity[0, 1, 1] = np.nan
    names = ["intensity_min", "intensity_mean", "intensity_median", "centroid_weighted"]
    assert_matches_skimage(labels, intensity, names)


def test_old_names_negative_labels_and_no_objects():
    labels = np.array([[-4, 9, 9], [2, 0, 9]], np.int8)
    names = ["label", "major_axis_length", "mean_intensity", "weighted_local_centroid", "bbox_area"]
    assert_matches_skimage(labels, np.ones((2, 3)), names)
    assert_matches_skimage(0 * labels, np.ones((2, 3, 2)), list_properties(2, None))


def test_separator_and_huge_ids():
    labels = np.array([[2**64 - 1, 0, 5]], np.uint64)
    table = gridreach.regionprops_table(labels, separator="_")
    assert list(table) == ["label", "bbox_0", "bbox_1", "bbox_2", "bbox_3"]
    assert table["label"].tolist() == [5, 2**64 - 1]


@pytest.mark.parametrize("labels", [np.ones((2, 2), bool), np.ones((2, 2)), np.ones(3, int)])
def test_rejects_what_scikit_image_rejects(labels):
    with pytest.raises(TypeError, match="label_image"):
        gridreach.regionprops_table(labels)
