"""simulate and check_vision, on each kind of input."""

import base64
import io
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageCms

import gridreach

RED, GREEN = (214, 39, 40), (44, 160, 44)


def flag(left=RED, right=GREEN):
    pixels = np.full((60, 80, 3), 255, np.uint8)
    pixels[10:50, 10:40] = left
    pixels[10:50, 40:70] = right
    return pixels


def pie(colors=("tab:red", "tab:green", "tab:blue"), **saving):
    figure = Figure(figsize=(4, 3), dpi=200)
    figure.subplots().pie([3, 4, 5], colors=colors, labels=list("ABC"), autopct="%.0f%%")
    if not saving:
        return figure
    saved = io.BytesIO()
    figure.savefig(saved, **saving)
    return Image.open(saved)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda pixels: pixels / 255,
        lambda pixels: (pixels * np.uint16(257)).astype(">u2"),
        lambda pixels: pixels[..., ::-1].copy()[..., ::-1],
        lambda pixels: np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)]),
        Image.fromarray,
        lambda pixels: Image.fromarray(pixels).quantize(8),
        lambda pixels: Image.fromarray(pixels).convert("CMYK"),
    ],
)
def test_every_form_of_an_image_gives_the_same(form):
    seen = gridreach.simulate(form(flag()), "protan")
    assert np.array_equal(np.asarray(seen)[..., :3], gridreach.simulate(flag(), "protan"))
    assert str(gridreach.check_vision(form(flag()))) == str(gridreach.check_vision(flag()))


def test_gray_images_are_unchanged_and_pass():
    gray = flag()[..., 1]
    assert np.array_equal(gridreach.simulate(gray, "tritan"), gray)
    report = gridreach.check_vision(gray)
    assert (report.verdict, report.regions) == ("pass", 2)
    assert np.array_equal(report.fixed(), gray)


def test_pillow_images_come_back_upright_as_pillow_images():
    image = Image.fromarray(flag())
    image.getexif()[0x0112] = 6
    assert gridreach.simulate(image, "deutan").size == (60, 80)
    assert gridreach.check_vision(image).fixed().size == (60, 80)


@pytest.mark.parametrize(
    ("call", "error", "start"),
    [
        (lambda: gridreach.simulate(flag(), "green"), ValueError, "viewer"),
        (lambda: gridreach.simulate(flag(), None), TypeError, "viewer"),
        (lambda: gridreach.simulate(flag(), "deutan", severity=1.5), ValueError, "severity"),
        (lambda: gridreach.simulate(flag(), "deutan", severity=np.nan), ValueError, "severity"),
        (lambda: gridreach.simulate(flag() * 1.0, "deutan"), ValueError, "image"),
        (lambda: gridreach.check_vision(np.zeros((3, 8, 8))), ValueError, "image"),
        (lambda: gridreach.check_vision(np.full((8, 8, 3), np.nan)), ValueError, "image"),
        (lambda: gridreach.check_vision(flag()[:0]), ValueError, "image"),
        (lambda: gridreach.check_vision("chart.png"), TypeError, "image"),
        (lambda: gridreach.check_vision(flag(), viewers=[]), ValueError, "viewers"),
    ],
)
def test_errors_name_the_argument(call, error, start):
    with pytest.raises(error, match=f"^{start}:"):
        call()


def test_a_figures_report_reads_as_a_test_failure():
    report = gridreach.check_vision(pie())
    assert not report
    assert (report.regions, report.viewers["deutan"].regions) == (3, 2)
    assert "green #2CA02C and red #D62728" in str(report)
    colors = [report.replacements.get(old, old) for old in ("#D62728", "#2CA02C", "#1F77B4")]
    assert gridreach.check_vision(pie(colors))


def test_a_notebook_shows_the_original_and_the_marked_view():
    page = gridreach.check_vision(flag())._repr_html_()
    original, seen = (
        Image.open(io.BytesIO(base64.b64decode(text)))
        for text in re.findall(r'base64,([^"]+)', page)
    )
    assert np.array_equal(original, flag())
    assert seen.getpixel((39, 30)) == (0, 0, 0)
    assert "deutan" in page


def test_repair_keeps_text_alpha_and_clean_edges():
    before = np.asarray(pie(format="png", transparent=True))
    report = gridreach.check_vision(before)
    after = report.fixed()
    colors = [report.replacements.get(old, old) for old in ("#D62728", "#2CA02C", "#1F77B4")]
    redrawn = np.asarray(pie(colors, format="png", transparent=True))
    assert np.array_equal(after[..., 3], before[..., 3])
    ink = (before[..., :3] == 0).all(axis=2)
    assert ink.any()
    assert np.array_equal(after[ink], before[ink])
    shown_error = np.abs(after.astype(int) - redrawn).max(axis=2) * before[..., 3] / 255
    assert (shown_error > 4).sum() < 10


def test_a_gradient_has_no_repair():
    figure = Figure()
    figure.subplots().imshow(np.add.outer(np.arange(99), np.arange(99)), cmap="RdYlGn")
    report = gridreach.check_vision(figure)
    assert (report.verdict, report.regions, report.replacements) == ("confusable", None, {})
    with pytest.raises(ValueError, match="viridis"):
        report.fixed()


@pytest.mark.parametrize("kind", ["overlapping dots", "areas under a legend"])
def test_translucence_and_grid_lines_make_no_findings(kind):
    figure = Figure(dpi=200)
    axes = figure.subplots()
    colors = ["#0072B2", "#E69F00", "#009E73", "#CC79A7"]
    if kind == "overlapping dots":
        rng = np.random.default_rng(1)
        for color in colors[:3]:
            axes.scatter(*rng.normal(size=(2, 150)), color=color, alpha=0.7, linewidth=0)
    else:
        axes.stackplot([0, 1], np.ones((4, 2)), colors=colors, labels=list("ABCD"))
        axes.legend(loc="center", fontsize=24)
    axes.grid()
    axes.set_axisbelow(True)
    report = gridreach.check_vision(figure)
    assert report, str(report)
    assert "overlay" in report.palette.values()
    assert "#B0B0B0" not in report.palette


@pytest.mark.parametrize("form", ["png", "jpeg"])
def test_threads_change_nothing(form):
    image = pie(format=form, dpi=400)
    assert len({str(gridreach.check_vision(image, threads=n)) for n in (1, 2, 5)}) == 1


def test_arrays_need_neither_pillow_nor_matplotlib():
    code = (
        "import sys, gridreach; gridreach.check_vision([[[9, 99, 9]]])._repr_html_();"
        "assert not {'PIL', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("colors", [[RED, GREEN], np.array([RED, GREEN]) / 255, ["red", "green"]])
def test_a_list_of_colors_is_not_an_image(colors):
    with pytest.raises(ValueError, match="check_palette"):
        gridreach.check_vision(colors)


@pytest.mark.parametrize("make_image", [flag, pie, lambda: pie(format="png")])
def test_a_report_pickles(make_image):
    report = gridreach.check_vision(make_image())
    restored = pickle.loads(pickle.dumps(report))
    assert (str(restored), restored.viewers) == (str(report), report.viewers)
    assert np.array_equal(restored.fixed(), report.fixed())


def test_a_stale_gray_profile_does_not_hide_colors():
    image = Image.fromarray(flag())
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.info["icc_profile"] = srgb[:16] + b"GRAY" + srgb[20:]
    assert gridreach.check_vision(image).verdict == "merge"


def test_an_axes_is_checked_without_its_neighbors():
    bad, good = Figure().subplots(1, 2)
    bad.bar([0, 1], 1, color=["tab:red", "tab:green"])
    good.bar([0, 1], 1, color=["tab:blue", "tab:orange"])
    assert not gridreach.check_vision(bad)
    assert gridreach.check_vision(good)


def test_the_repair_of_translucent_bars_names_their_source_colors():
    def draw_bars(colors):
        figure = Figure()
        figure.subplots().bar([0, 1], 1, color=colors, alpha=0.6)
        return figure

    colors = ["#D62728", "#2CA02C"]
    report = gridreach.check_vision(draw_bars(colors))
    assert set(report.replacements) < set(colors)
    assert "opacity 0.60" in str(report)
    assert gridreach.check_vision(draw_bars([report.replacements.get(c, c) for c in colors]))


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_a_classified_raster_is_exact(dtype):
    classes = np.ma.masked_equal(np.array([[1, 2, 3], [0, 3, 1], [9, 3, 1]], dtype), 9)
    table = {0: (0, 0, 0, 0), 1: RED, 2: GREEN, 3: "#1F77B4", 9: "black"}
    report = gridreach.check_vision(classes, color_table=table)
    assert (report.verdict, report.regions, report.viewers["deutan"].regions) == ("merge", 5, 4)
    assert report.fixed()[..., 3].tolist() == [[255] * 3, [0, 255, 255], [0, 255, 255]]
