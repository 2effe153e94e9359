import os
from pathlib import Path

import numpy as np
import pytest
from grids import expected_labels, patches
from PIL import Image, ImageSequence
from reading import read_cells, read_labels

COLORS = np.array([[255, 0, 0, 255], [0, 0, 255, 255], [9, 99, 9, 255], [0, 0, 0, 0]], np.uint8)


def make_frames():
    """Each frame changes a rectangle, so that encoders store only that."""
    frames = np.stack([patches((30, 40))] * 4)
    for index in range(1, 4):
        frames[index:, 4 * index : 4 * index + 9, 6:21] = patches((9, 15), seed=index)
    return frames


def save_animation(name, frames, **options):
    first, *others = map(Image.fromarray, frames)
    first.save(name, save_all=True, append_images=others, lossless=True, **options)


@pytest.mark.parametrize("name", ["in.gif", "in.png", "in.webp"])
def test_frames_are_a_time_axis(run, rejected, name):
    frames = make_frames()
    save_animation(name, COLORS[frames, :3])
    assert "has 4 frames" in rejected("count", name)
    for index in (0, 3):
        labels = read_labels(run, name, "--select", f"t={index}")
        assert np.array_equal(labels, expected_labels(frames[index]))
    assert np.array_equal(read_labels(run, name, "--axes", "ZYX"), expected_labels(frames))
    os.truncate(name, Path(name).stat().st_size - 30)
    assert "truncated" in rejected("count", name, "--select", "t=0")


@pytest.mark.parametrize(
    ("name", "options"),
    [("in.gif", {"disposal": 2}), ("in.png", {"disposal": 1}), ("in.png", {}), ("in.webp", {})],
)
def test_transparent_pixels_are_missing(run, name, options):
    save_animation(name, COLORS[make_frames()], **options)
    with Image.open(name) as image:
        frames = np.stack([frame.convert("RGBA") for frame in ImageSequence.Iterator(image)])
    expected = expected_labels(frames.view("u4")[..., 0], hidden=frames[..., 3] == 0)
    assert np.array_equal(read_labels(run, name, "--axes", "ZYX"), expected)


def test_gray_frames_are_numbers(run):
    frames = make_frames() * 80
    save_animation("in.png", frames)
    assert np.array_equal(read_cells(run, "in.png", "--layer", 3), frames[2])
    save_animation("in.gif", frames)
    labels = read_labels(run, "in.gif", "--select", "t=2", "--background", 0)
    assert np.array_equal(labels, expected_labels(frames[2], hidden=frames[2] == 0))
