"""With `channel_axis`, each color is a class."""

import numpy as np
import pytest
from oracles import assert_labels, flood_fill, patches

import gridreach

COLORS = np.array([(0, 0, 0), (9, 0, 1), (9, 1, 0), (0, 1, 9)])
CLASSES = patches(4, (11, 13), 4)
IMAGE = COLORS[CLASSES].astype(np.uint8)


@pytest.mark.parametrize("dtype", ["u1", ">u2", "i8", "f2", "f4", "g"])
@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("classes", [CLASSES, patches(5, (3, 4, 5), 4)], ids=["2D", "3D"])
def test_colors_act_as_their_classes(classes, axis, dtype):
    image = np.moveaxis(COLORS[classes].astype(dtype), -1, axis)
    options = {"channel_axis": axis, "background": (9, 0, 1), "wrap": 0}
    assert_labels(gridreach.label(image, **options), flood_fill(classes, 1, classes == 1, [0]))

    table = gridreach.measure(image, **options)
    values = gridreach.measure(classes, background=1, wrap=0)["value"]
    np.testing.assert_array_equal([table[f"value-{i}"] for i in range(3)], COLORS[values].T)

    sieved = gridreach.sieve(image, 4, **options)
    expected = COLORS[gridreach.sieve(classes, 4, background=1, wrap=0)]
    assert sieved.dtype == image.dtype
    np.testing.assert_array_equal(sieved, np.moveaxis(expected, -1, axis))


def test_one_number_is_a_gray():
    labels = gridreach.label(IMAGE, channel_axis=-1, background=0)
    assert_labels(labels, flood_fill(CLASSES, 1, CLASSES == 0))


def test_a_group_is_reported_under_its_least_color_even_if_absent():
    table = gridreach.measure(IMAGE, channel_axis=-1, same=[[(9, 0, 1), (9, 1, 0), (5, 5, 5)]])
    assert len(table["size"]) == gridreach.count(CLASSES, same=[(1, 2)])
    assert set(table["value-0"]) == {0, 5}


def test_colors_that_no_cell_has_or_could_have():
    options = {"channel_axis": -1, "background": (1, 2, 3), "nodata": (265, 0, 1)}
    assert gridreach.count(IMAGE, **options) == gridreach.count(CLASSES)
    sieved = gridreach.sieve(IMAGE, 10**6, **options)
    assert (sieved == (1, 2, 3)).all()


def test_a_new_color_beyond_256_classes():
    ramp = np.stack([np.arange(256), np.zeros(256)], axis=-1).astype(np.uint8)
    sieved = gridreach.sieve(ramp, largest=255, fill=(0, 7), channel_axis=1)
    assert sieved.tolist() == [*ramp[:-1].tolist(), [0, 7]]


def test_one_nan_or_masked_channel_masks_the_cell():
    image = np.ma.array(np.ones((1, 5, 2)))
    image[0, 1, 0] = np.nan
    image[0, 3, 1] = np.ma.masked
    assert gridreach.label(image, channel_axis=2)[0].tolist() == [[1, 0, 2, 0, 3]]


def test_boolean_channels_have_a_background():
    assert gridreach.count(np.array([[1, 0], [0, 0], [0, 1]], bool), channel_axis=1) == 2


def test_an_empty_image():
    table = gridreach.measure(np.zeros((0, 4, 3)), channel_axis=2, background=0)
    assert table["value-2"].shape == (0,)
