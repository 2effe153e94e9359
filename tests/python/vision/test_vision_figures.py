"""The color check on generated figures, and on the outside ones."""

import csv
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from vision_figures import make_sample
from vision_oracle import JUDGED, differences

import gridreach

#: Only the limit for blended JPEG cells was chosen by looking at these figures.
HELD_OUT_SEED = 7101


def tally(numbers):
    counts = Counter()
    for number in numbers:
        sample = make_sample(HELD_OUT_SEED, number)
        report = gridreach.check_vision(sample.image)
        flagged = report.verdict in ("merge", "confusable")
        found = (report.regions, *(report.viewers[viewer].regions for viewer in JUDGED))
        faults = {
            "bad passed": sample.bad and report.verdict == "pass",
            "safe flagged": not sample.bad and flagged,
            "inconclusive": report.verdict == "inconclusive",
            "miscounted": sample.regions not in (None, found),
        }
        if flagged and sample.colors:
            try:
                faults["repair fails"] = not gridreach.check_vision(report.fixed())
                counts["repaired"] += 1
            except ValueError:
                faults["no repair"] = True
        counts.update(["all", "bad" if sample.bad else "safe", *filter(faults.get, faults)])
        counts["filled"] += sample.regions is not None
        if any(faults.values()):
            print(sample.name, *filter(faults.get, faults), sep="; ")
    print(dict(counts))
    return counts


def test_a_share_of_the_generated_figures():
    counts = tally(range(40, 80))
    assert counts["bad passed"] == counts["safe flagged"] == counts["repair fails"] == 0
    assert counts["inconclusive"] <= 3
    assert counts["miscounted"] <= 1


@pytest.mark.huge
def test_all_the_generated_figures():
    counts = tally(range(400))
    assert min(counts["bad"], counts["safe"]) >= 180
    assert counts["bad passed"] == counts["repair fails"] == 0
    assert counts["safe flagged"] <= 0.02 * counts["safe"]
    assert counts["inconclusive"] <= 0.05 * counts["all"]
    assert counts["miscounted"] <= 0.05 * counts["filled"]


def true_pairs(pairs, colors):
    """The pairs as "#A/#B", with each color taken for the nearest true one."""

    def nearest(color):
        return colors[np.argmin(differences([color, *colors])[: len(colors)])]

    return {"/".join(sorted(map(nearest, pair.colors))) for pair in pairs}


def test_the_outside_figures(shared_data):
    with (shared_data / "figures/expected.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert len(rows) == 24
    for row in rows:
        report = gridreach.check_vision(Image.open(shared_data / "figures" / row["file"]))
        assert report.verdict == row["verdict"], row["file"]
        assert row["areas"] in ("", str(report.regions)), row["file"]
        if not row["colours"]:
            continue
        colors = [*row["colours"].split(), row["background"]]
        for viewer, view in report.viewers.items():
            where = row["file"], viewer
            assert row[f"{viewer}_regions"] in ("", str(view.regions)), where
            either = set(row[f"{viewer}_borderline"].split())
            touching = [pair for pair in view.pairs if pair.touching]
            for column, pairs in (("confusable", view.pairs), ("touching", touching)):
                expected = set(row[f"{viewer}_{column}"].split())
                found = true_pairs(pairs, colors)
                assert found - either <= expected, where
                # Where the table gives no count, a border may be too short to survive JPEG.
                if column == "confusable" or row[f"{viewer}_regions"]:
                    assert expected - either <= found, where
        assert gridreach.check_vision(report.fixed()), row["file"]


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("rg_jet_contours", "merge"),
        ("rg_landcover", "merge"),
        ("rg_soils", "merge"),
        ("rg_us_states", "merge"),
        ("safe_columbus", "pass"),
        ("safe_us_counties", "pass"),
        ("ref_scales_deutan", "pass"),
    ],
)
def test_published_pictures(shared_data, name, verdict):
    report = gridreach.check_vision(Image.open(shared_data / f"pictures/{name}.png"))
    assert report.verdict == verdict
    assert gridreach.check_vision(report.fixed())
