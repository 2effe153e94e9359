import numpy as np
import pandas as pd
import pytest
import rasterio
from landscape_oracle import measure_levels
from scipy import ndimage

import gridreach

LEVELS = ["patch", "class", "landscape"]
CORE_PREFIXES = ("core", "ncore", "cai", "tca", "cpland", "ndca", "dcad", "dcore")
# FRAGSTATS departs from its definitions in these: see docs/landscape.md.
DEVIATING_PREFIXES = (*CORE_PREFIXES, "gyrate", "circle")


def make_map(seed, shape=None):
    """Classes from 1 up, and 0 for the cells to treat as missing."""
    rng = np.random.default_rng(seed)
    shape = shape or tuple(rng.integers(1, 36, 2))
    field = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0.1, 1.2, 3]))
    grid = 1 + np.digitize(field, np.quantile(field, np.sort(rng.random(rng.integers(0, 5)))))
    is_speckle = rng.random(shape) < rng.choice([0, 0.03, 0.2])
    grid[is_speckle] = rng.integers(0, 5, is_speckle.sum())
    grid.flat[0] = 1
    return grid.astype(np.uint8)


def assert_tables_close(actual, expected, rtol=1e-9):
    assert list(actual) == list(expected)
    for name, column in actual.items():
        np.testing.assert_allclose(column, expected[name], rtol=rtol, atol=1e-9, err_msg=name)


@pytest.fixture(scope="module")
def augusta(shared_data):
    with rasterio.open(shared_data / "classes/augusta_nlcd.tif") as raster:
        return raster.read(1)


@pytest.mark.parametrize("level", LEVELS)
def test_augusta_matches_fragstats_to_its_printed_digits(shared_data, augusta, level):
    (path,) = shared_data.glob(f"classes/augusta_fragstats_{level}.csv*")
    expected = pd.read_csv(path, skipinitialspace=True, na_values="N/A ")
    expected = expected.rename(columns=lambda name: name.strip().lower())
    if level != "landscape":
        expected["value"] = expected.pop("type").str.strip().str.removeprefix("cls_").astype(int)
        expected = expected.rename(columns={"pid": "label"}).drop(columns="lid", errors="ignore")
        expected = expected.sort_values("label" if level == "patch" else "value")
    table = gridreach.measure_landscape(augusta, spacing=30, level=level)
    assert set(table) == set(expected)
    differences = {
        name: np.abs(table[name] - expected[name].to_numpy(float)).max()
        for name in table
        if not name.startswith(DEVIATING_PREFIXES)
    }
    assert {name: error for name, error in differences.items() if not error < 0.50001e-4} == {}
    if level == "patch":
        for name, count in {"core": 17_049, "circle": 15_000, "gyrate": 9_000}.items():
            assert np.isclose(table[name], expected[name], rtol=0, atol=1e-4).sum() >= count


def test_augusta_core_areas_are_those_of_an_erosion(augusta):
    table = gridreach.measure_landscape(augusta, spacing=30, metrics=["tca", "ndca"])
    cores = [ndimage.binary_erosion(augusta == value) for value in table["value"]]
    assert table["tca"].sum() == pytest.approx(10172.25)
    assert table["tca"] == pytest.approx([0.09 * core.sum() for core in cores])
    assert list(table["ndca"]) == [ndimage.label(core, np.ones((3, 3)))[1] for core in cores]


@pytest.mark.parametrize("seed", range(48))
def test_random_maps_match_the_oracle(seed):
    grid = make_map(seed)
    options = {"connectivity": (4, 8)[seed % 2], "edge_depth": 1 + seed % 3}
    options["background"] = 2 if seed % 4 > 1 else 9
    expected = measure_levels(grid, grid == 0, size=25, **options)
    cells = [grid, np.asfortranarray(grid, np.int32), np.where(grid == 0, np.nan, grid)][seed % 3]
    for level in LEVELS:
        table = gridreach.measure_landscape(cells, spacing=25, level=level, nodata=0, **options)
        assert_tables_close(table, {name: [row[name] for row in expected[level]] for name in table})


@pytest.mark.parametrize("level", LEVELS)
def test_each_metric_alone_equals_its_column_in_the_whole_table(level):
    grid = make_map(5, (40, 50))
    table = gridreach.measure_landscape(grid, spacing=10, level=level, nodata=0)
    for name in table.keys() - {"label", "value"}:
        alone = gridreach.measure_landscape(
            grid, spacing=10, level=level, nodata=0, metrics=[name.upper()]
        )
        np.testing.assert_array_equal(alone[name], table[name], err_msg=name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", [5, 7, 11])
def test_random_maps_match_pylandstats(seed):
    pylandstats = pytest.importorskip("pylandstats")
    grid = make_map(seed, (40, 50))
    names = {
        "ca": "total_area",
        "pland": "proportion_of_landscape",
        "np": "number_of_patches",
        "pd": "patch_density",
        "lpi": "largest_patch_index",
        "te": "total_edge",
        "ed": "edge_density",
        "lsi": "landscape_shape_index",
        "mesh": "effective_mesh_size",
        "tca": "total_core_area",
        "area_mn": "area_mn",
        "area_sd": "area_sd",
        "para_mn": "perimeter_area_ratio_mn",
        "shape_mn": "shape_index_mn",
        "frac_mn": "fractal_dimension_mn",
        "enn_mn": "euclidean_nearest_neighbor_mn",
    }
    landscape = pylandstats.Landscape(grid, res=(30, 30), nodata=0)
    expected = landscape.compute_class_metrics_df(metrics=list(names.values()))
    table = gridreach.measure_landscape(grid, spacing=30, nodata=0, metrics=names)
    expected_table = {"value": expected.index} | {ours: expected[it] for ours, it in names.items()}
    assert_tables_close(table, expected_table)


@pytest.mark.parametrize("level", LEVELS)
def test_a_zone_is_measured_as_the_grid_masked_to_it(level):
    grid = make_map(5, (40, 50))
    zones = np.ma.masked_equal(np.add.outer(np.arange(40) // 15, np.arange(50) // 30) * 7, 7)
    table = gridreach.measure_landscape(grid, spacing=30, level=level, nodata=0, zones=zones)
    zone_column = table.pop("zone")
    assert list(dict.fromkeys(zone_column)) == [0, 14, 21]
    for zone in (0, 14, 21):
        masked = np.where(zones.data == zone, grid, 0)
        expected = gridreach.measure_landscape(masked, spacing=30, level=level, nodata=0)
        actual = {name: column[zone_column == zone] for name, column in table.items()}
        assert_tables_close(actual, expected)


def test_a_zone_has_the_cell_sizes_of_its_own_rows():
    zones = np.repeat([5, 6], 6).reshape(4, 3)
    spacing = (100, [100, 200, 300, 400])
    table = gridreach.measure_landscape(np.ones((4, 3)), spacing=spacing, zones=zones)
    assert table["ca"] == pytest.approx([9, 21])


def test_threads_and_long_runs_change_nothing():
    grid = np.kron(make_map(5, (30, 30)), np.ones((9, 70), np.uint8))
    tables = [
        gridreach.measure_landscape(grid, spacing=(70, 9), level="patch", threads=threads)
        for threads in (1, 3)
    ]
    assert_tables_close(*tables, rtol=0)
    coarse = gridreach.measure_landscape(grid[::9, ::70], spacing=630, level="patch")
    for name in ("area", "perim"):
        np.testing.assert_allclose(tables[0][name], coarse[name])


def test_rectangular_cells():
    grid = np.array([[1, 0, 0, 1], [0, 0, 0, 0], [1, 1, 0, 0]], bool)
    table = gridreach.measure_landscape(grid, spacing=(40, 10), level="patch")
    assert list(table["enn"]) == [30, 30, 80]
    assert list(table["perim"]) == [100, 100, 120]
    assert table["shape"][2] == pytest.approx(120 / 4 / 800**0.5)
    assert table["circle"][2] == pytest.approx(1 - 800 / (np.pi * 500))


@pytest.mark.parametrize("shape", [(3, 4), (0, 4)])
def test_a_map_without_data_has_no_classes(shape):
    grid = np.zeros(shape, int)
    assert len(gridreach.measure_landscape(grid, spacing=1, nodata=0)["ca"]) == 0
    row = gridreach.measure_landscape(grid, spacing=1, nodata=0, level="landscape")
    assert (row["ta"], row["np"]) == (0, 0)
    assert np.isnan(row["shdi"]).all()


def test_words_and_merged_classes():
    grid = [["oak", "elm", "lake"], ["road", "road", "lake"]]
    table = gridreach.measure_landscape(grid, spacing=100, same=[("oak", "elm")], background="road")
    assert list(table["value"]) == ["elm", "lake"]
    assert table["pland"] == pytest.approx([100 / 3] * 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metrics": ["plnd"]}, "nearest names are pland"),
        ({"metrics": ["shdi"]}, "one of the landscape level"),
        ({"metrics": []}, "metrics: must list"),
        ({"level": "zone"}, "level: must be"),
        ({"edge_depth": 0}, "edge_depth"),
        ({"spacing": None}, "spacing"),
        ({"zones": np.zeros((2, 2))}, "zones: must have the shape"),
        ({"zones": np.full((50, 50), np.nan)}, "no zone"),
        ({"grid": np.zeros((3, 3, 3)), "connectivity": 1}, "must have 2 axes"),
        ({"grid": np.arange(2500).reshape(50, 50)}, "expected a map of classes"),
    ],
)
def test_invalid_arguments_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        gridreach.measure_landscape(**{"grid": np.ones((50, 50)), "spacing": 30} | arguments)
