"""Micrographs, heat maps and screenshots, generated from seeds."""

import io

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image, ImageDraw
from scipy import ndimage

import gridreach

RED, GREEN, BLUE, MAGENTA = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1)
SEEDS = range(6)


def make_channel(rng, shape):
    """Blobs and grain on a dark field, with shot noise."""
    coarse, fine = (
        ndimage.gaussian_filter(rng.normal(size=shape), sigma)
        for sigma in (rng.uniform(5, 16), rng.uniform(1, 3))
    )
    signal = np.clip(coarse / coarse.std() + 0.5 * fine / fine.std() - rng.uniform(0, 0.8), 0, None)
    return np.clip(rng.poisson(signal * rng.uniform(50, 130) + 2), 0, 255)


def compress_odd(pixels, seed):
    """Odd seeds go through JPEG."""
    if seed % 2 == 0:
        return pixels
    saved = io.BytesIO()
    Image.fromarray(pixels).save(saved, "jpeg", quality=85)
    return np.asarray(Image.open(saved))


def make_micrograph(seed, *colors):
    rng = np.random.default_rng(seed)
    light = sum(make_channel(rng, (240, 300))[..., None] * color for color in colors)
    return compress_odd(np.clip(light, 0, 255).astype(np.uint8), seed)


def make_heat_map(seed, color_map):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(60, 1)) * rng.normal(size=50) + rng.normal(size=(60, 50))
    cells = color_map(values / 5 + 0.5, bytes=True)[..., :3]
    scaled = cells.repeat(2 + seed, axis=0).repeat(3 + seed, axis=1)
    return compress_odd(np.pad(scaled, ((30, 30), (30, 30), (0, 0)), constant_values=255), seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_red_with_green_is_a_finding_and_becomes_magenta_with_green(seed):
    image = make_micrograph(seed, RED, GREEN)
    report = gridreach.check_vision(image)
    assert report.verdict == "confusable"
    assert report.viewers["deutan"].pairs[0].lost_contrast > 0
    fixed = report.fixed()
    assert np.array_equal(fixed[..., :2], image[..., :2])
    assert (fixed[..., 2] >= fixed[..., 0]).all()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("colors", [[RED], [GREEN], [MAGENTA, GREEN], [GREEN, BLUE]])
def test_safe_channels_pass(seed, colors):
    report = gridreach.check_vision(make_micrograph(seed, *colors))
    assert report, str(report)


def test_the_finding_lies_in_the_one_bad_panel():
    panels = [make_micrograph(seed, MAGENTA, GREEN) for seed in (0, 2, 4)]
    panels[2] = make_micrograph(4, RED, GREEN)
    gutter = np.full((240, 40, 3), 255, np.uint8)
    report = gridreach.check_vision(np.hstack([panels[0], gutter, panels[1], gutter, panels[2]]))
    assert all(place.col >= 680 for place in report.viewers["deutan"].pairs[0].places)


@pytest.mark.parametrize("seed", SEEDS)
def test_heat_maps(seed):
    red_black_green = LinearSegmentedColormap.from_list("", ["lime", "black", "red"])
    for color_map in (red_black_green, colormaps["RdYlGn"]):
        report = gridreach.check_vision(make_heat_map(seed, color_map))
        assert report.verdict in ("confusable", "merge"), color_map.name
        assert all(pair.places for pair in report.viewers["deutan"].pairs)
    for name in ("viridis", "magma", "Reds", "YlGnBu"):
        report = gridreach.check_vision(make_heat_map(seed, colormaps[name]))
        assert report, f"{name}: {report}"


@pytest.mark.parametrize("scale", [1, 2])
def test_window_buttons_are_not_data_but_other_dots_are(scale):
    def draw_dots(pitch):
        image = Image.new("RGB", (1600, 1200), "#E8E8E8")
        for i, color in enumerate(["#FF5F57", "#FEBC2E", "#28C840"]):
            ImageDraw.Draw(image).circle((60 + 4 * pitch * i, 48), 24, color)
        return image.reduce(4 // scale)

    assert gridreach.check_vision(draw_dots(20))
    assert not gridreach.check_vision(draw_dots(60))


@pytest.mark.parametrize("color", ["teal", "#AF4D66"])
def test_one_color_with_gray_rules_and_text_passes(color):
    figure = Figure(dpi=100)
    axes = figure.subplots()
    axes.plot(np.random.default_rng(0).normal(size=60).cumsum(), color=color)
    axes.fill_between([5, 20], -3, 3, color=color, alpha=0.3)
    axes.axhline(0, color="#666666", linestyle="--")
    axes.hlines([-1, 1, 2], 22, 58, color="#7F7F7F", linewidth=2)
    axes.set_title("Cumulative return", color="#777777", fontweight="bold")
    report = gridreach.check_vision(figure)
    assert report, str(report)


def test_short_legend_strokes_are_judged():
    image = np.full((200, 300, 3), 255, np.uint8)
    image[np.arange(20, 180), np.arange(20, 180)] = 31, 119, 180
    image[40, 240:250], image[60, 240:250] = (214, 39, 40), (44, 160, 44)
    (pair,) = gridreach.check_vision(image).viewers["deutan"].pairs
    assert [(place.row, place.length) for place in pair.places] == [(60, 0), (40, 0)]
