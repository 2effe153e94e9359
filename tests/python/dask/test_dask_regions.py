"""Any chunks give the regions of the whole grid."""

import itertools

import dask
import dask.array as da
import numpy as np
import pytest
import xarray
from dask.callbacks import Callback
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import assert_tables, in_scan_order, patches

import gridreach


@pytest.fixture(autouse=True, scope="module")
def use_synchronous_scheduler():
    with dask.config.set(scheduler="synchronous"):
        yield


def assert_as_in_memory(grid, chunks, extras=None, **options):
    chunked = da.from_array(grid, chunks, asarray=False)
    labels, count, counted, table = dask.compute(
        *gridreach.dask.label(chunked, **options),
        gridreach.dask.count(chunked, **options),
        gridreach.dask.measure(chunked, **options, **extras or {}),
    )
    expected, expected_count = gridreach.label(grid, **options)
    assert count == counted == expected_count
    assert labels.dtype == expected.dtype
    np.testing.assert_array_equal(in_scan_order(labels), in_scan_order(expected))
    np.testing.assert_array_equal(np.sort(table["label"]), np.arange(1, count + 1))

    in_memory_label = np.zeros(count + 1, np.uint64)
    in_memory_label[labels] = expected
    table["label"] = in_memory_label[table["label"]]
    order = np.argsort(table["label"])
    sorted_table = {name: column[order] for name, column in table.items()}
    expected_table = gridreach.measure(grid, **options, **extras or {})
    assert_tables(sorted_table, expected_table)


@st.composite
def draw_arguments(draw):
    axes = draw(st.sampled_from([1, 2, 2, 3, 3]))
    lengths = st.lists(st.integers(1, 4), min_size=1, max_size=[12, 5, 3][axes - 1])
    chunks = tuple(tuple(draw(lengths)) for _ in range(axes))
    shape = tuple(map(sum, chunks))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    relation = draw(
        st.sampled_from(
            [{}, {"same": [(0, 2)]}, {"tolerance": 1}, {"by": "value"}, {"value_range": (1, None)}]
        )
    )
    classes = 6 if "tolerance" in relation else 3
    grid = rng.integers(0, classes, shape).astype(draw(st.sampled_from(["u1", "i8", "f4"])))
    if draw(st.booleans()):
        grid = np.ma.array(grid, mask=rng.random(shape) < 0.2)
    options = {
        "connectivity": draw(st.integers(1, axes)),
        "background": None if "value_range" in relation else draw(st.sampled_from([None, 1])),
        "wrap": [draw(st.booleans()) for _ in range(axes)],
    }
    by_row = [rng.uniform(1, 2, shape[0]) for _ in range(axes)]
    extras = {
        "spacing": draw(st.sampled_from([None, (2, 3, 5)[:axes], by_row])),
        "intensity": np.where(rng.random(shape) < 0.3, np.nan, rng.normal(size=shape)),
    }
    if "by" in relation:  # A value has no unwrapped form, so no periodic centroid.
        extras["properties"] = ["label", "value", "bbox", "area", "edge_length", "mean"]
    return grid, chunks, extras, {**options, **relation}


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(draw_arguments())
def test_tiny_uneven_chunks(arguments):
    grid, chunks, extras, options = arguments
    assert_as_in_memory(grid, chunks, extras, **options)


@pytest.mark.parametrize("options", [{"connectivity": 8, "wrap": True}, {"tolerance": 1}], ids=str)
def test_a_tree_of_several_levels(options):
    assert_as_in_memory(patches(1, (40, 150), 4), (4, 14), **options)


@pytest.mark.parametrize("step", [it for it in itertools.product((0, 1), repeat=3) if any(it)])
@pytest.mark.parametrize("flipped", [(), 0, 1])
def test_cells_that_meet_only_across_a_face_an_edge_or_a_corner(step, flipped):
    volume = np.zeros((4, 4, 4), bool)
    volume[1, 1, 1] = volume[tuple(np.add(step, 1))] = True
    chunked = da.from_array(np.flip(volume, flipped), 2)
    counts = [int(gridreach.dask.count(chunked, connectivity=it)) for it in (6, 18, 26)]
    assert counts == [1 if sum(step) <= rank else 2 for rank in (1, 2, 3)]


@pytest.mark.parametrize("dtype", ["?", ">u2", "f2", "g", "D", "U1"])
def test_other_types(dtype):
    assert_as_in_memory(patches(2, (7, 8)).astype(dtype, order="F"), 3, connectivity=8)


def test_colors_in_chunked_channels():
    image = np.stack([patches(3, (7, 8), 2), patches(4, (7, 8), 2)])
    assert_as_in_memory(image, (1, 3, 3), channel_axis=0, connectivity=8, background=(0, 1))


@pytest.mark.parametrize("batch_axes", [0, 2, (0, 1)])
@pytest.mark.parametrize(
    "options", [{"connectivity": 2, "wrap": True}, {"by": "value"}, {"tolerance": 1}], ids=str
)
def test_batch_axes(batch_axes, options):
    grid = patches(9, (3, 4, 5, 6), 5)
    extras = {"intensity": np.stack([grid, grid + 1], axis=-1), "spacing": 2}
    assert_as_in_memory(grid, (2, 3, 3, 4), extras, batch_axes=batch_axes, **options)


@pytest.mark.parametrize("dtype", ["u8", "U2"])
def test_labels_by_value_rise_by_value(dtype):
    grid = patches(10, (20, 30), 40).astype(dtype)
    labels = gridreach.dask.label(da.from_array(grid, 4), by="value")[0]
    np.testing.assert_array_equal(labels, np.unique(grid, return_inverse=True)[1] + 1)


def test_mergeable_properties():
    grid = patches(11, (12, 14))
    properties = [
        "label",
        "first_cell",
        "moments_central",
        "inertia_tensor",
        "intensity_std",
        "rim",
    ]
    assert_as_in_memory(
        grid, 5, {"properties": properties, "intensity": patches(12, grid.shape, 9)}
    )


def test_ground_sizes_from_coordinates():
    grid = xarray.DataArray(patches(13, (9, 8)), {"lon": np.arange(9), "lat": 60 + np.arange(8)})
    (table,) = dask.compute(gridreach.dask.measure(grid.chunk(3), spacing="auto"))
    for name, column in gridreach.measure(grid, spacing="auto").items():
        np.testing.assert_allclose(np.sort(table[name]), np.sort(column), err_msg=name)


def test_graph_in_tuple_notation_is_read_again():
    reads = []

    def read():
        reads.append(1)
        return np.eye(3, dtype=bool)

    graph = {"source": (read,), "inverse": (np.invert, "source"), ("grid", 0, 0): "inverse"}
    labels = gridreach.dask.label(da.Array(graph, "grid", ((3,), (3,)), bool))[0]
    assert labels.compute().tolist() == [[0, 1, 1], [2, 0, 1], [2, 2, 0]]
    assert len(reads) == 2


def test_empty_grids_and_chunks():
    assert_as_in_memory(np.zeros((3, 0, 5)), 2, wrap=True)
    assert_as_in_memory(patches(5, (4, 6)), ((2, 0, 2), (0, 3, 3)))


def test_labels_repeat_and_are_lazy():
    grid = patches(6, (30, 30))
    with dask.config.set(scheduler=lambda *_: pytest.fail("computed too early")):
        first, second = (gridreach.dask.label(da.from_array(grid, 7, name=False))[0] for _ in "12")
        gridreach.dask.measure(first, tolerance=1)
    assert first.chunks == da.from_array(grid, 7).chunks
    np.testing.assert_array_equal(first.compute(), second.compute(scheduler="threads"))


def test_labels_are_uint64_from_2_to_the_32_cells():
    assert gridreach.dask.label(da.zeros((2**16, 2**16), chunks=2**15))[0].dtype == np.uint64


def test_chunks_do_not_accumulate_in_memory():
    def count_cached_chunks(_key, _result, _graph, state, _worker):
        cached_counts.append(
            sum(getattr(it, "size", 0) == 50 * 50 for it in state["cache"].values())
        )

    cached_counts = []
    grid = da.random.default_rng(1).integers(0, 3, (500, 500), chunks=50) // 2
    labels, count = gridreach.dask.label(grid, connectivity=8)
    with Callback(posttask=count_cached_chunks):
        results = dask.compute(labels.max(), count)
    assert results == (gridreach.count(grid.compute(), connectivity=8),) * 2
    assert 0 < max(cached_counts) < 10


def test_a_grid_that_changes_between_the_passes_is_rejected():
    rng = np.random.default_rng(7)
    grid = da.zeros((20, 20), chunks=10).map_blocks(lambda it: rng.integers(0, 3, it.shape))
    with pytest.raises(RuntimeError, match="persist"):
        gridreach.dask.label(grid)[0].compute()


def test_zarr_in_and_out_and_xarray(tmp_path):
    grid = patches(8, (20, 30))
    da.from_array(grid, 8).to_zarr(tmp_path / "grid")
    smoothed = da.from_zarr(tmp_path / "grid").map_overlap(np.negative, depth=1, boundary=0)
    gridreach.dask.label(xarray.DataArray(smoothed))[0].data.to_zarr(tmp_path / "labels")
    labels = da.from_zarr(tmp_path / "labels").compute()
    np.testing.assert_array_equal(in_scan_order(labels), gridreach.label(grid)[0])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("connectivity", {"connectivity": 6}),
        ("wrap", {"wrap": 2}),
        ("properties", {"properties": ["area", "solidity"]}),
        ("spacing", {"spacing": (1, [1, 2])}),
        ("intensity", {"intensity": np.zeros((4, 5))}),
        ("grid", {"grid": da.arange(4)[da.arange(4) > 1]}),
        ("grid", {"grid": da.zeros((2, 2, 2, 2))}),
    ],
)
def test_invalid_arguments_are_rejected_at_once(name, arguments):
    with pytest.raises(ValueError, match=f"^{name}: "):
        gridreach.dask.measure(**{"grid": da.zeros((4, 4), chunks=2), **arguments})
