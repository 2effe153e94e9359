"""Images for the color-vision benchmarks: (rows, columns, 3) of uint8, from a generator."""

import io

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image
from scipy import ndimage, spatial

COLORS = np.round(255 * np.array(colormaps["tab10"].colors[:6])).astype(np.uint8)


def drawn(shape, draw):
    figure = Figure(figsize=(8, 8 * shape[0] / shape[1]), dpi=shape[1] / 8)
    draw(figure.subplots())
    saved = io.BytesIO()
    figure.savefig(saved, format="rgba")
    return np.frombuffer(saved.getvalue(), np.uint8).reshape(*shape, 4)[..., :3].copy()


def chart(rng, shape):
    def draw(axes):
        axes.stackplot(range(30), rng.uniform(1, 3, (6, 30)), labels=list("ABCDEF"))
        axes.legend()

    return drawn(shape, draw)


def jpeg_chart(rng, shape):
    saved = io.BytesIO()
    Image.fromarray(chart(rng, shape)).save(saved, "JPEG", quality=80)
    return np.asarray(Image.open(saved))


def scatter(rng, shape):
    def draw(axes):
        for _ in COLORS:
            axes.scatter(*rng.normal(rng.uniform(-2, 2, 2), 1, (1500, 2)).T, s=10)

    return drawn(shape, draw)


def districts(rng, shape):
    """3,000 polygons with seams between them."""

    def draw(axes):
        mesh = spatial.Delaunay(rng.random((1500, 2)))
        classes = rng.integers(6, size=len(mesh.simplices))
        axes.tripcolor(*mesh.points.T, mesh.simplices, classes, cmap="tab10", vmax=10, aa=True)

    return drawn(shape, draw)


def field(rng, shape, grain):
    coarse = rng.random((shape[0] // grain + 2, shape[1] // grain + 2), dtype=np.float32)
    return ndimage.zoom(coarse, np.divide(shape, coarse.shape), order=1)


def land_cover(rng, shape):
    """Patches of all sizes, down to single pixels."""
    height = field(rng, shape, 24) + rng.random(shape, dtype=np.float32) / 16
    return COLORS[(height * 5.6).astype(np.uint8)]


def speckle(rng, shape):
    """Nearly every pixel is a region."""
    return COLORS[rng.integers(len(COLORS), size=shape, dtype=np.uint8)]


def gradient(rng, shape):
    return colormaps["RdYlGn"](field(rng, shape, shape[1] // 5), bytes=True)[..., :3].copy()


def noise(rng, shape):
    return rng.integers(256, size=(*shape, 3), dtype=np.uint8)


def micrograph(rng, shape):
    """Red and green fluorescence on a dark field, with sensor noise."""
    image = np.zeros((*shape, 3), np.uint8)
    for channel in range(2):
        signal = field(rng, shape, shape[1] // 25) + field(rng, shape, shape[1] // 150) / 2 - 0.6
        image[..., channel] = np.clip(260 * signal, 0, 240) + rng.integers(12, size=shape)
    return image
