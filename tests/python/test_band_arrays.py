import functools
import itertools
import math
import pickle
import signal

import numpy as np
import pytest
import xarray as xr
from scipy import ndimage

import gridreach

HILL = np.array([[5, 6, 9], [1, 9, 7], [2, 9, 6]])
CORNERS = [(0, 0), (2, 2)]


def find_region_with_scipy(elevation, start, low, high, connectivity):
    structure = ndimage.generate_binary_structure(elevation.ndim, connectivity)
    labels, _ = ndimage.label((elevation >= low) & (elevation <= high), structure)
    return (labels == labels[tuple(start)]) & (labels > 0)


def find_band_by_brute_force(elevation, points, connectivity):
    bands = itertools.combinations_with_replacement(np.unique(elevation).tolist(), 2)
    for low, high in sorted(bands, key=lambda band: (band[1] - band[0], band[0])):
        if find_region_with_scipy(elevation, points[0], low, high, connectivity)[
            tuple(points.T)
        ].all():
            return low, high, high - low
    raise AssertionError("the whole range joins all cells")


@pytest.mark.parametrize("dtype", ["u1", "i1", ">i2", "u4", "i8", "f2", "f4", ">f8"])
@pytest.mark.parametrize("connectivity", [1, 2])
def test_band_and_region_match_brute_force_in_any_layout(dtype, connectivity):
    rng = np.random.default_rng(1)
    for view in (np.asarray, np.transpose, np.flip, lambda grid: grid[::2, ::3]):
        elevation = view(rng.integers(0, 14, (36, 70)).astype(dtype))
        elevation.flags.writeable = False
        points = rng.permutation(np.argwhere(elevation == 7))[:3]
        band = gridreach.narrowest_band(elevation, points, connectivity=connectivity)
        assert band == find_band_by_brute_force(elevation, points, connectivity)
        region = gridreach.reachable(elevation, points[0], band, connectivity=connectivity)
        assert region.dtype == bool
        assert (
            region == find_region_with_scipy(elevation, points[0], *band[:2], connectivity)
        ).all()


@pytest.mark.parametrize(("rank", "connectivity"), [(1, 6), (2, 18), (3, 26), (3, None)])
def test_band_region_and_bottleneck_of_a_volume(rank, connectivity):
    rng = np.random.default_rng(rank)
    volume = rng.integers(0, 16, (9, 20, 12)).transpose(2, 0, 1)
    points = rng.permutation(np.argwhere(volume == 1))[:3]
    band = gridreach.narrowest_band(volume, points, connectivity=connectivity)
    assert band == find_band_by_brute_force(volume, points, rank)
    region = gridreach.reachable(volume, points[0], band, connectivity=connectivity)
    assert (region == find_region_with_scipy(volume, points[0], *band[:2], rank)).all()

    level, cell = gridreach.find_bottleneck(volume, points, connectivity=connectivity)
    for high in level - 1, level:
        region = find_region_with_scipy(volume, points[0], 0, high, rank)
        assert region[tuple(points.T)].all() == region[cell] == (high == level)


def test_bottleneck_between_faces():
    volume = np.full((4, 5, 6), 9.0)
    volume[:, 2, 3] = [1, 2, 4.5, 3]
    assert gridreach.find_bottleneck(volume, across=0) == (4.5, (2, 2, 3))
    assert gridreach.find_bottleneck(-volume.T, across=-1, limit="low") == (-4.5, (3, 2, 2))
    assert (
        gridreach.find_bottleneck(xr.DataArray(volume, dims=list("zyx")), across="z").level == 4.5
    )
    with pytest.raises(gridreach.Unreachable, match="faces of axis 1"):
        gridreach.find_bottleneck(volume, across=1, nodata=9)
    for arguments in (
        {},
        {"across": 3},
        {"across": 0, "limit": "up"},
        {"across": 0, "points": [(0, 0, 0)]},
    ):
        with pytest.raises(ValueError, match=r"^(points|across|limit): "):
            gridreach.find_bottleneck(volume, **arguments)


def test_data_array_keeps_its_nodata_axes_and_coordinates():
    coordinates = {"band": [1], "y": [8.0, 4, 0], "x": [0.0, 3, 6]}
    model = xr.DataArray(HILL[None], coordinates, attrs={"_FillValue": 7})
    assert gridreach.narrowest_band(model, CORNERS) == (5, 9, 4)
    assert gridreach.find_bottleneck(model, [(0, 0, 0), (0, 2, 2)]).cell[0] == 0
    region = gridreach.reachable(model, (0, 0), (5, 7))
    xr.testing.assert_equal(region, model.copy(data=[[[1, 1, 0], [0, 0, 0], [0, 0, 0]]]) > 0)
    assert gridreach.route(model, CORNERS, (5, 9), spacing="auto").length == 20


def test_route_options():
    ridge = np.array([[0, 9, 0], [0, 3, 0], [0, 0, 0]])
    plan = functools.partial(gridreach.route, ridge, [(0, 0), (0, 2)], (0, 9), closed=False)
    assert (plan().length, plan().climb, plan().steepest_grade) == (2, 9, 9)
    assert plan(climb_weight=0.5).climb == plan(max_grade=2.2).climb == 3
    assert plan(climb_weight=5).climb == plan(max_grade=2).climb == 0
    assert plan(avoid=ridge).length == 6
    with pytest.raises(gridreach.Unreachable):
        plan(avoid=np.eye(3)[::-1] * [1, 1, 0] + (ridge == 9))

    points = [(0, 0), (0, 2), (0, 1), (0, 2)]
    tour = pickle.loads(pickle.dumps(gridreach.route(ridge, points, (0, 9), keep_order=True)))
    _, order, length = tour
    assert (order.tolist(), length, tour.climb) == ([0, 1, 2, 3], 6, 27)


def test_band_of_integers_is_exact_beyond_float64():
    top = 2**64 - 1
    band = gridreach.narrowest_band(np.array([[top, 2, top - 1]], np.uint64), [(0, 0), (0, 2)])
    assert band == gridreach.Band(low=2, high=top, width=top - 2)


def test_nodata_masks_and_nan_are_never_stepped_on():
    detour = (5, 9, 4)
    assert gridreach.narrowest_band(HILL, CORNERS, nodata=7) == detour
    assert gridreach.narrowest_band(np.ma.masked_equal(HILL, 7), CORNERS) == detour
    assert gridreach.narrowest_band(np.where(HILL == 7, np.nan, HILL), CORNERS) == detour


def test_unreachable_names_the_groups_and_survives_pickling():
    with pytest.raises(gridreach.Unreachable, match=r"^the points lie in 2 groups") as caught:
        gridreach.narrowest_band([[1, 2, 0, 3]], [(0, 0), (0, 3), (0, 1)], nodata=0)
    assert pickle.loads(pickle.dumps(caught.value)).groups == [[0, 2], [1]]
    with pytest.raises(gridreach.Unreachable):
        gridreach.route(HILL, CORNERS, (5, 6))


def test_route_takes_the_best_order_and_ground_lengths():
    points = [(0, 0), (3, 4), (0, 4), (3, 0)]
    tour = gridreach.route(np.zeros((4, 5)), points, (0, 0), spacing=(10, 1))
    assert tour.order.tolist() in ([0, 2, 1, 3], [0, 3, 1, 2])
    assert tour.length == 68
    assert tour.cells.shape == (15, 2)
    assert tour.cells[0].tolist() == tour.cells[-1].tolist() == [0, 0]
    assert gridreach.route(np.zeros((4, 5)), points, (0, 0), spacing=2).length == 28


def test_route_bends_toward_rows_with_narrow_cells():
    tour = gridreach.route(np.zeros((2, 9)), [(1, 0), (1, 8)], (0, 0), spacing=(1, [0.5, 9]))
    assert tour.length == 2 * (1 + 8 * 0.5 + 1)


def test_route_of_one_point_has_one_cell():
    tour = gridreach.route(HILL, [(1, 1), (1, 1)], (9, 9))
    assert (tour.cells.tolist(), tour.order.tolist(), tour.length) == ([[1, 1]], [0, 1], 0)


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("elevation", [1, 2]),
        ("elevation", [["a"]]),
        ("points", []),
        ("points", (0, 0)),
        ("points", [(0, 3)]),
        ("points", [(-1, 0)]),
        ("points", [(0.5, 0)]),
        ("points", [(math.inf, 0)]),
        ("points", [("a", "b")]),
        ("band", (6, 9)),
        ("band", (9, 1)),
        ("band", 4),
        ("band", (1, "9")),
        ("spacing", (1, 0)),
        ("spacing", (1, 1, 1)),
        ("spacing", (1, [1, 2])),
        ("spacing", "wide"),
        ("connectivity", 3),
        ("nodata", "none"),
        ("threads", -1),
        ("climb_weight", -1),
        ("max_grade", math.nan),
        ("avoid", [[True]]),
    ],
)
def test_errors_name_the_argument(argument, value):
    arguments = {"elevation": HILL, "points": CORNERS, "band": (1, 9), argument: value}
    with pytest.raises((TypeError, ValueError), match=f"^{argument}: "):
        gridreach.route(**arguments)


def test_signals_are_handled_during_a_long_route():
    flat = np.zeros((5000, 5000), np.uint8)
    points = np.random.default_rng(1).integers(0, 5000, (12, 2))
    calls = itertools.count(1)

    def interrupt(*_):
        if next(calls) == 2:  # Signals that wait for the end of a call arrive as one.
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02, 0.02)
    try:
        with pytest.raises(KeyboardInterrupt):
            gridreach.route(flat, points, (0, 0), threads=1)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
