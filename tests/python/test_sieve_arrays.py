"""`sieve` and `fill_holes` against SciPy and scikit-image."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure, morphology, segmentation

import gridreach

SHAPES = [(90,), (40, 50), (14, 15, 16)]
NEIGHBORHOODS = [(shape, rank) for shape in SHAPES for rank in range(1, len(shape) + 1)]
each_neighborhood = pytest.mark.parametrize(("shape", "rank"), NEIGHBORHOODS)


def make_field(shape, seed=0):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), 0.8)
    return field / field.std()


def make_ids(shape):
    """Large, sparse ids in pieces, with holes inside them and between them."""
    ids = np.array([7, 2**40, 2**64 - 1], np.uint64)
    smooth = ndimage.gaussian_filter(make_field(shape, 1), 3)
    grid = ids[np.digitize(smooth, np.quantile(smooth, [0.3, 0.7]))]
    grid *= make_field(shape) > -1.3
    grid[(slice(3),) * len(shape)] = ids[-1]
    grid[(1,) * len(shape)] = 0
    return grid


def make_structure(shape, rank):
    return ndimage.generate_binary_structure(len(shape), rank)


@each_neighborhood
def test_holes_of_a_mask_match_scipy(shape, rank):
    field = make_field(shape) + (len(shape) == 3)
    expected = ndimage.binary_fill_holes(field >= -1, make_structure(shape, rank))
    assert (expected != (field >= -1)).any()
    for order in "CF":
        mask = np.asarray(field >= -1, order=order)
        assert np.array_equal(gridreach.fill_holes(mask, connectivity=rank), expected)
    bytes_ = gridreach.fill_holes(mask * np.uint8(255), connectivity=rank)
    assert np.array_equal(bytes_, expected * 255)
    thresholded = gridreach.fill_holes(field, value_range=(-1, None), connectivity=rank)
    assert thresholded.dtype == bool
    assert np.array_equal(thresholded, expected)


@each_neighborhood
def test_holes_of_each_id_match_scipy(shape, rank):
    grid, structure = make_ids(shape), make_structure(shape, rank)
    expected = grid.copy()
    background, count = ndimage.label(grid == 0, structure)
    for label in range(1, count + 1):
        hole = background == label
        border = np.unique(grid[ndimage.binary_dilation(hole, structure) & ~hole])
        if len(border) == 1 and ndimage.binary_fill_holes(grid != 0, structure)[hole].all():
            expected[hole] = border[0]
    assert (expected != grid).any()
    assert np.array_equal(gridreach.fill_holes(grid, connectivity=rank), expected)


def test_max_size_matches_scikit_image():
    mask = np.pad(make_field((60, 70)) > -0.5, 1, constant_values=True)
    expected = morphology.remove_small_holes(mask, max_size=4)
    assert np.array_equal(gridreach.fill_holes(mask, max_size=4), expected)


def test_a_hole_next_to_a_missing_cell_is_not_filled():
    grid = np.array([1, 0, 1, 0, np.nan, 0, 1, 0, 9, 0, 1])
    expected = [1, 1, 1, 0, np.nan, 0, 1, 0, 9, 0, 1]
    np.testing.assert_array_equal(gridreach.fill_holes(grid, nodata=9), expected)
    mask = gridreach.fill_holes(np.ma.masked_equal(grid, 9), value_range=(1, None))
    assert np.array_equal(mask, np.equal(expected, 1))


def test_holes_in_colors_and_text():
    image = np.uint8([[0, 0, 0], [9, 0, 0], [0, 0, 0], [9, 0, 0]])
    assert gridreach.fill_holes(image, channel_axis=1)[:, 0].tolist() == [0, 9, 9, 9]
    assert "".join(gridreach.fill_holes(list(".a.a.b"), background=".")) == ".aaa.b"
    with pytest.raises(ValueError, match=r"^background"):
        gridreach.fill_holes(list(".a.a"))


@each_neighborhood
def test_size_and_border_match_scikit_image(shape, rank):
    mask = make_field(shape) > 1
    expected = morphology.remove_small_objects(mask, max_size=2, connectivity=rank)
    assert np.array_equal(gridreach.sieve(mask, 3, connectivity=rank), expected)
    inner = segmentation.clear_border(measure.label(expected, connectivity=rank)) > 0
    assert np.array_equal(gridreach.sieve(mask, 3, clear_border=True, connectivity=rank), inner)


@each_neighborhood
def test_seeds_match_binary_propagation(shape, rank):
    mask, seeds = make_field(shape) > 0.8, make_field(shape, 5) > 1.5
    expected = ndimage.binary_propagation(seeds & mask, make_structure(shape, rank), mask)
    for given in (seeds, np.argwhere(seeds), np.argwhere(seeds).tolist()):
        assert np.array_equal(gridreach.sieve(mask, seeds=given, connectivity=rank), expected)
    assert not gridreach.sieve(mask, seeds=[]).any()


@each_neighborhood
def test_largest_of_each_class(shape, rank):
    grid = np.digitize(make_field(shape), [-0.5, 0.3, 1])
    expected = np.zeros_like(grid)
    for value in (1, 2, 3):
        labels = ndimage.label(grid == value, make_structure(shape, rank))[0]
        expected[labels == 1 + np.bincount(labels.ravel())[1:].argmax()] = value
    actual = gridreach.sieve(grid, largest=1, per_class=True, background=0, connectivity=rank)
    assert np.array_equal(actual, expected)


def test_where_matches_regionprops():
    field = make_field((70, 80))
    labels = measure.label(field > 0.5, connectivity=1)
    kept = [
        region.label
        for region in measure.regionprops(labels, field, spacing=(2, 3))
        if region.area >= 24 and region.eccentricity <= 0.9 and region.intensity_max >= 1.5
    ]
    where = {"area": (24, None), "eccentricity": (None, 0.9), "intensity_max": (1.5, None)}
    for order in "CF":
        mask = np.asarray(labels > 0, order=order)
        actual = gridreach.sieve(mask, where=where, spacing=(2, 3), intensity=field)
        assert np.array_equal(actual, np.isin(labels, kept))
    assert 0 < len(kept) < labels.max()


@pytest.mark.parametrize("connectivity", [4, 8])
def test_by_value_removes_whole_ids(connectivity):
    grid = np.random.default_rng(0).integers(0, 200, (30, 70))
    is_rare = np.bincount(grid.ravel())[grid] < 10
    options = {"by": "value", "connectivity": connectivity}
    assert np.array_equal(
        gridreach.sieve(grid, 10, fill=-1, **options), np.where(is_rare, -1, grid)
    )
    merged = gridreach.sieve(grid, 10, **options)
    assert np.array_equal(merged != grid, is_rare)
    for value in np.unique(grid[is_rare]):
        (replacement,) = np.unique(merged[grid == value])
        assert replacement in grid[ndimage.binary_dilation(grid == value) & ~is_rare]


def test_a_removed_region_takes_a_value_from_its_border():
    grid = np.array([[41, 42, 43, 43], [41, 42, 43, 21], [41, 42, 43, 43]])
    assert gridreach.sieve(grid, 2, same=[(41, 42, 43)])[1, 3] == 43
    assert gridreach.sieve([1.0, 1.5, 2.0, 9.0], 2, tolerance=0.5).tolist() == [1, 1.5, 2, 2]


def test_a_face_neighbor_precedes_a_larger_corner_neighbor():
    grid = np.array([[1, 1, 9, 9], [1, 1, 9, 9], [9, 9, 5, 2], [9, 9, 9, 2]])
    assert gridreach.sieve(grid, 2, connectivity=8, nodata=9)[2, 2] == 2
    assert gridreach.sieve(grid, 3, connectivity=8, nodata=9)[2:, 2:].tolist() == [[1, 1], [9, 1]]
    assert gridreach.sieve(grid, 3, connectivity=4, nodata=9)[2, 2] == 5


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("axis", [0, 2])
def test_batch_indices_are_independent(axis, threads):
    grid = np.digitize(make_field((9, 8, 7, 6)), [-1.2, 0.5])
    seeds = make_field(grid.shape, 3) > 1.5
    calls = [
        lambda grid, _, **options: gridreach.fill_holes(grid, **options),
        lambda grid, _, **options: gridreach.sieve(grid, 5, connectivity=18, **options),
        lambda grid, _, **options: gridreach.sieve(grid, largest=2, fill=9, **options),
        lambda grid, _, **options: gridreach.sieve(grid, clear_border=True, fill=9, **options),
        lambda grid, _, **options: gridreach.sieve(grid, where={"size": (3, 30)}, **options),
        lambda grid, seeds, **options: gridreach.sieve(grid, seeds=seeds, fill=9, **options),
        lambda grid, seeds, **it: gridreach.sieve(grid, seeds=np.argwhere(seeds), fill=9, **it),
    ]
    for call in calls:
        items = map(call, np.unstack(grid, axis=axis), np.unstack(seeds, axis=axis))
        expected = np.stack(list(items), axis)
        assert np.array_equal(call(grid, seeds, batch_axes=axis, threads=threads), expected)


@pytest.mark.parametrize("dtype", ["u1", ">i4", "f2", "U1"])
def test_out_may_be_the_grid_or_overlap_it(dtype):
    grid = np.digitize(make_field((20, 20)), [-0.5, 0.5]).astype(dtype)
    expected = gridreach.sieve(grid, 4)
    for select_out in (np.empty_like, lambda it: it, lambda it: it.T, lambda it: it[::-1]):
        copy = grid.copy()
        out = select_out(copy)
        assert gridreach.sieve(copy, 4, out=out) is out
        assert np.array_equal(out, expected)


def test_out_takes_colors_and_masks():
    image = np.uint8([[[1, 1, 5, 1]], [[2, 2, 6, 2]]])
    gridreach.sieve(image, 2, channel_axis=0, out=image)
    assert image.tolist() == [[[1] * 4], [[2] * 4]]
    out = np.empty(4, bool)
    assert gridreach.fill_holes([5, 0, 5, 0], value_range=(3, None), out=out).tolist() == [
        1,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (ValueError, "largest: .*background", {"largest": 1}),
        (ValueError, "clear_border: .*background", {"clear_border": True}),
        (ValueError, "seeds: .*background", {"seeds": (0, 0)}),
        (ValueError, "per_class: ", {"per_class": True}),
        (ValueError, r"seeds: .*\(0, 3\)", {"seeds": (0, 3), "fill": 0}),
        (ValueError, "seeds: .*shape", {"seeds": np.ones((3, 2), bool), "fill": 0}),
        (TypeError, "seeds: .*integer", {"seeds": [(0.5, 1)], "fill": 0}),
        (ValueError, "where: .*solidity", {"where": {"soliditi": (0, 1)}}),
        (ValueError, "where: .*centroid-1", {"where": {"centroid": (0, 1)}}),
        (ValueError, "where: .*empty", {"where": {"area": (2, 1)}}),
        (TypeError, "where: ", {"where": {"area": 5}}),
        (ValueError, "intensity", {"where": {"intensity_mean": (0, 1)}}),
        (ValueError, "spacing: .*where", {"min_size": 900, "spacing": 30}),
        (TypeError, "out: .*uint8", {"out": np.empty((2, 3), int)}),
        (ValueError, "out: .*shape", {"out": np.empty((3, 2), np.uint8)}),
    ],
)
def test_invalid_arguments_are_named(error, message, arguments):
    with pytest.raises(error, match=message):
        gridreach.sieve(np.uint8([[0, 1, 1], [0, 0, 1]]), **arguments)
