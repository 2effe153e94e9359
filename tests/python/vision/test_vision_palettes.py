"""check_palette, and the distances that repairs reach."""

import csv
import pickle
from itertools import combinations

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.colors import CSS4_COLORS, to_hex
from vision_figures import OKABE_ITO, TOL_BRIGHT
from vision_oracle import JUDGED, differences, lab

import gridreach


def get_hex_colors(name, count):
    color_map = colormaps[name]
    samples = range(count) if color_map.N < 32 else np.linspace(0.05, 0.95, count)
    return [to_hex(color).upper() for color in color_map(samples)]


@pytest.mark.parametrize(
    "colors",
    [
        ["#F00", "green"],
        ["rgb(255 0 0)", "hsl(120deg, 100%, 25.1%)"],
        [(255, 0, 0), (0, 128, 0)],
        np.array([[1, 0, 0, 1], [0, 0.502, 0, 1]]),
    ],
)
def test_each_notation_gives_the_same_pair(colors):
    report = gridreach.check_palette(colors)
    assert not report
    assert report.viewers["deutan"].pairs[0].colors == ("#008000", "#FF0000")


def test_css_names_have_their_values():
    for name, value in CSS4_COLORS.items():
        assert gridreach._core.parse_css_color(name)[:3] == tuple(bytes.fromhex(value[1:]))


@pytest.mark.parametrize(
    ("colors", "options", "error", "start"),
    [
        ("red", {}, TypeError, "colors"),
        ([], {}, ValueError, "colors"),
        (["red", "grean"], {}, ValueError, "colors"),
        (["red", "#00800080"], {}, ValueError, "colors"),
        ([(300, 0, 0)], {}, ValueError, "colors"),
        ([1, 2, 3], {}, TypeError, "colors"),
        (["red"], {"use": "dots"}, ValueError, "use"),
    ],
)
def test_errors_name_the_argument(colors, options, error, start):
    with pytest.raises(error, match=f"^{start}:"):
        gridreach.check_palette(colors, **options)


def test_color_maps_and_safe_palettes():
    for safe in (OKABE_ITO, TOL_BRIGHT, *(colormaps[n] for n in ("viridis", "cividis", "magma"))):
        assert gridreach.check_palette(safe)
    for name in ("RdYlGn", "jet", "tab10"):
        assert not gridreach.check_palette(colormaps[name])
    assert gridreach.check_palette(OKABE_ITO, use="lines")
    stops = ["#D62728", "white", "#006400"]
    assert gridreach.check_palette(stops, viewers="deutan")
    assert not gridreach.check_palette(stops, viewers="deutan", use="gradient")


def test_pairs_that_readers_reported_are_flagged(shared_data):
    with (shared_data / "color/reported_pairs.tsv").open() as table:
        rows = [r for r in csv.DictReader(table, delimiter="\t") if "confus" in r["reported_as"]]
    assert len(rows) == 7
    for row in rows:
        viewers = JUDGED if row["viewer"] == "red-green" else row["viewer"]
        use = "lines" if "lines" in row["reported_as"] else "areas"
        assert not gridreach.check_palette(
            [row["color_a"], row["color_b"]], viewers=viewers, use=use
        )


def assert_repair_meets_its_targets(colors):
    report = gridreach.check_palette(colors)
    repaired = [report.replacements.get(color, color) for color in colors]
    assert gridreach.check_palette(repaired), colors
    target = 20 if len(colors) <= 4 else 15 if len(colors) <= 6 else 10
    flagged = {pair.colors for viewer in JUDGED for pair in report.viewers[viewer].pairs}
    is_flagged = [tuple(sorted(pair)) in flagged for pair in combinations(colors, 2)]
    for viewer in (None, *JUDGED):
        limits = np.minimum(target, differences(colors, viewer))
        limits = np.where(is_flagged, target, limits) if viewer else limits
        assert (differences(repaired, viewer) > limits - 0.05).all(), colors
    return repaired


@pytest.mark.parametrize("name", ["tab10", "Set1", "Set2", "Dark2", "Paired", "hsv"])
def test_repairs_of_qualitative_palettes(name):
    for count in range(3, 9):
        assert_repair_meets_its_targets(get_hex_colors(name, count))


def test_repairs_of_random_palettes():
    rng = np.random.default_rng(0)
    for count in [2, 3, 4, 5, 6, 7, 8] * 6:
        assert_repair_meets_its_targets([to_hex(c).upper() for c in rng.random((count, 3))])


@pytest.mark.parametrize("name", ["RdYlGn", "Spectral"])
@pytest.mark.parametrize("count", [5, 7, 9, 11])
def test_an_ordered_palette_stays_ordered(name, count):
    colors = get_hex_colors(name, count)
    before, after = (
        np.sign(np.diff([lab(color)[0] for color in palette]))
        for palette in (colors, assert_repair_meets_its_targets(colors))
    )
    assert np.array_equal(before, after)


def test_the_report_pickles():
    report = gridreach.check_palette(["red", "green"], use="lines")
    assert str(pickle.loads(pickle.dumps(report))) == str(report)
