"""`measure` with `properties`: selection, merging, threads, periodic axes and batches."""

import numpy as np
import pytest
from scipy import ndimage

import gridreach

MERGEABLE = [
    *[
        "first_cell",
        "value",
        "area",
        "edge_length",
        "centroid",
        "inertia_tensor",
        "moments_central",
    ],
    *["intensity_mean", "intensity_sum", "centroid_weighted_local", "moments_weighted"],
    *["euler_number", "rim_length", "nodata_edge_length"],
]


def make_blobs(rng, shape, class_count=3):
    heights = ndimage.uniform_filter(rng.random(shape, np.float32), 3)
    return np.digitize(
        heights, np.quantile(heights.flat[:9999], np.arange(1, class_count) / class_count)
    )


def assert_same_table(found, expected, rtol=1e-9):
    assert list(found) == list(expected)
    for name, column in expected.items():
        # Central moments of odd order cancel, so their errors are relative to the column's scale.
        scale = np.nanmax(np.abs(column), initial=1.0)
        np.testing.assert_allclose(found[name], column, rtol, rtol * scale, err_msg=name)


def test_columns_follow_the_request():
    table = gridreach.measure([[1, 1, 2]], properties=("area", "label", "centroid", "area"))
    assert list(table) == ["area", "label", "centroid-0", "centroid-1"]
    assert table["area"].tolist() == [2, 1]


def test_default_columns_for_each_channel():
    intensity = np.ma.masked_equal([[[1, 10], [3, 0], [5, 50]]], 0)
    table = gridreach.measure([[1, 1, 2]], intensity=intensity)
    assert list(table)[-6:] == ["min-0", "min-1", "mean-0", "mean-1", "max-0", "max-1"]
    assert (table["mean-0"].tolist(), table["mean-1"].tolist()) == ([2, 5], [10, 50])


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((3, 3), {"properties": ["solidty"]}, "did you mean solidity"),
        ((3, 3), {"properties": []}, "one or more"),
        ((3, 3), {"properties": ["intensity_mean"]}, "intensity_mean needs an intensity"),
        ((3, 3), {"properties": ["sphericity"]}, "sphericity is not defined for a 2D"),
        ((3, 3, 3), {"properties": ["orientation"]}, "orientation is not defined for a 3D"),
        ((3, 3), {"properties": ["moments"], "wrap": 0}, "moments is not defined with periodic"),
        ((3, 3), {"properties": ["perimeter_smooth"], "spacing": (1, 2)}, "square cells"),
    ],
)
def test_rejects_a_property_by_name(shape, options, message):
    with pytest.raises(ValueError, match=f"^properties: .*{message}"):
        gridreach.measure(np.ones(shape), **options)


def test_one_string_is_not_a_list_of_names():
    with pytest.raises(TypeError, match="properties"):
        gridreach.measure([[1]], properties="area")


@pytest.mark.parametrize("shape", [(60, 50), (20, 12, 14)])
@pytest.mark.parametrize("options", [{}, {"connectivity": 2}, {"tolerance": 1}])
@pytest.mark.parametrize("threads", [1, 5])
def test_regions_measure_as_their_labels_do(shape, options, threads):
    """Diagonal neighbors may belong to one region only by way of another strip."""
    grid = np.random.default_rng(2).choice([0, 3, 3, 3, 4, 5, 8], shape)
    labels, _ = gridreach.label(grid, background=0, **options)
    for names in (
        ["euler_number", "perimeter_crofton" if len(shape) == 2 else "surface_area"],
        ["solidity", "area_filled"],
    ):
        found = gridreach.measure(grid, properties=names, background=0, threads=threads, **options)
        assert_same_table(found, gridreach.regionprops_table(labels, None, names, threads=1))


@pytest.mark.parametrize("shape", [(40, 30), (14, 9, 11)])
def test_a_stream_merges_every_mergeable_property(shape):
    rng = np.random.default_rng(3)
    grid, intensity = make_blobs(rng, shape, 4), rng.random((*shape, 2))
    options = {"background": 0, "nodata": 3, "connectivity": len(shape), "properties": MERGEABLE}
    options["spacing"] = rng.uniform(1, 2, len(shape))
    stream = gridreach.RegionStream(**options)
    parts = [stream.push(grid[i : i + 3], intensity[i : i + 3]) for i in range(0, shape[0], 3)]
    parts.append(stream.finish())
    table = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    order = np.argsort(table["first_cell"])
    expected = gridreach.measure(grid, intensity=intensity, **options)
    assert_same_table({name: column[order] for name, column in table.items()}, expected)


@pytest.mark.parametrize("name", ["solidity", "label", "euler_number"])
def test_a_stream_rejects_what_it_cannot_merge(name):
    with pytest.raises(ValueError, match=name):
        gridreach.RegionStream(properties=["size", name]).push([[1, 2]])


def test_sums_do_not_depend_on_the_thread_count():
    rng = np.random.default_rng(4)
    grid = make_blobs(rng, (3000, 2900), 2).astype(np.uint8)
    grid[:, ::100] = 1
    rows = 1 + rng.random(len(grid))
    for options in (
        {"intensity": rng.standard_normal(grid.shape)},
        {"spacing": (rows, rows), "wrap": 1},
        {"spacing": (0.1, 0.3), "properties": ["edge_length", "inertia_tensor"]},
        {"properties": ["moments_hu"], "by": "value"},
    ):
        expected = gridreach.measure(grid, threads=1, **options)
        assert_same_table(gridreach.measure(grid, threads=3, **options), expected, rtol=0)


@pytest.mark.parametrize("by", ["region", "value"])
def test_a_periodic_centroid_moves_with_the_region(by):
    grid = np.zeros((20, 30), np.uint8)
    grid[2:9, 3] = grid[8, 3:14] = grid[2:9, 13] = 1
    center = np.argwhere(grid).mean(axis=0)
    for shift in [(0, 0), (15, 0), (0, 22), (14, 20), (17, 26)]:
        table = gridreach.measure(np.roll(grid, shift, (0, 1)), background=0, wrap=True, by=by)
        found = [table["centroid-0"][0], table["centroid-1"][0]]
        np.testing.assert_allclose(found, (center + shift) % grid.shape)


def test_an_id_in_pieces_is_unwrapped_only_within_half_the_axis():
    grid = np.uint8([[0, 1, 0, 0, 0, 0, 0, 1, 0, 0], [0, 0, 2, 0, 0, 0, 0, 2, 2, 0]])
    table = gridreach.measure(grid, background=0, wrap=1, by="value")
    assert table["centroid-1"] == pytest.approx([9, 17 / 3])


@pytest.mark.parametrize("spacing", [(1, 1, 1), (2, 1, 1), (0.5, 1, 0.7), (0.5, 2, 0.5)])
@pytest.mark.parametrize("radius", [10, 13.7, 25])
def test_surface_area_of_a_ball(radius, spacing):
    rng = np.random.default_rng(5)
    for center in rng.random((4, 3)):
        axes = [
            (np.arange(-int(radius / size) - 2, int(radius / size) + 3) - offset) * size
            for size, offset in zip(spacing, center, strict=True)
        ]
        ball = sum(np.ix_(*[axis**2 for axis in axes])) <= radius**2
        table = gridreach.measure(ball, properties=["surface_area", "sphericity"], spacing=spacing)
        assert table["surface_area"] == pytest.approx([4 * np.pi * radius**2], rel=0.02)
        assert table["sphericity"] == pytest.approx([1], rel=0.02)


def test_crofton_perimeter_of_a_disk_with_oblong_cells():
    rows, columns = np.ogrid[-30:31, -90:91]
    disk = (3 * rows) ** 2 + columns**2 <= 80.3**2
    table = gridreach.measure(disk, properties=["perimeter_crofton"], spacing=(3, 1))
    assert table["perimeter_crofton"] == pytest.approx([2 * np.pi * 80.3], rel=0.01)


def test_a_flat_object_in_a_volume_has_a_hull():
    volume = np.zeros((3, 5, 5), bool)
    volume[1] = np.pad(np.zeros((3, 3)), 1, constant_values=1)
    table = gridreach.measure(volume, properties=["area_convex", "feret_diameter_max"])
    assert table["area_convex"].tolist() == [25]
    assert table["feret_diameter_max"] == pytest.approx([np.hypot(4, 5)])


@pytest.mark.parametrize("frame_count", [0, 1, 6])
def test_batches_equal_a_loop_over_frames(frame_count):
    rng = np.random.default_rng(6)
    frames, intensity = rng.integers(0, 3, (9, frame_count, 8)), rng.random((9, frame_count, 8, 2))
    options = {"background": 0, "properties": ["centroid", "mean", "solidity"], "spacing": (2, 3)}
    found = gridreach.measure(frames, intensity=intensity, batch_axes=1, threads=2, **options)
    frame_of_row, *_ = found.values()
    assert len(found) == 6
    assert np.array_equal(np.unique(frame_of_row), np.arange(frame_count))
    for frame in range(frame_count):
        expected = gridreach.measure(frames[:, frame], intensity=intensity[:, frame], **options)
        assert_same_table({name: found[name][frame_of_row == frame] for name in expected}, expected)
    labels = gridreach.measure(frames, background=0, batch_axes=1)["label"]
    assert np.array_equal(labels, np.arange(1, len(frame_of_row) + 1))
