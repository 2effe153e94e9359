"""Seeded figures whose regions are known from their geometry, drawn by matplotlib."""

import io
from dataclasses import dataclass, field

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.colors import ListedColormap, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon
from PIL import Image
from scipy import ndimage, sparse, spatial
from vision_oracle import JUDGED, clear_confusions, confusable_pairs, differences

OKABE_ITO = ["#E69F00", "#56B4E9", "#009E73", "#F0E442", "#0072B2", "#D55E00", "#CC79A7"]
TOL_BRIGHT = ["#4477AA", "#EE6677", "#228833", "#CCBB44", "#66CCEE", "#AA3377", "#BBBBBB"]
QUALITATIVE = ["tab10", "Set1", "Set2", "Dark2", "Paired", "Accent"]
ORDERED = ["viridis", "plasma", "RdYlGn", "Spectral", "RdBu", "YlGnBu", "turbo"]
GRADIENTS = {
    False: ["viridis", "cividis", "magma", "Blues", "YlGnBu"],
    True: ["RdYlGn", "jet", "hsv", "turbo", "gist_rainbow"],
}


@dataclass
class Geometry:
    """Each shape's color, the pairs of shapes that touch openly, and the legend's swatches."""

    colors: np.ndarray
    touching: list = field(default_factory=list)
    swatches: int = 0

    def regions(self, confused=()):
        size = self.colors.max() + 1
        joins = np.eye(size, dtype=bool)
        for a, b in confused:
            joins[a, b] = joins[b, a] = True
        a, b = np.array(self.touching, dtype=int).reshape(-1, 2).T
        joined = joins[self.colors[a], self.colors[b]]
        graph = sparse.coo_matrix(
            (np.ones(joined.sum()), (a[joined], b[joined])), shape=(len(self.colors),) * 2
        )
        return sparse.csgraph.connected_components(graph, directed=False)[0] + self.swatches


@dataclass
class Sample:
    name: str
    image: Image.Image
    bad: bool
    #: With normal vision, then as protan and deutan; None where the figure has no filled areas.
    regions: tuple | None
    colors: list


def luma(color):
    return 255 * np.dot(to_rgb(color), [0.299, 0.587, 0.114])


def some_colors(rng, kind, dark):
    count = rng.integers(3, 7)
    if kind == "faint outlines":
        low, high = (0.74, 1.0) if not dark else (0.12, 0.55)
        return [to_hex(color) for color in rng.uniform(low, high, (count, 3))]
    source = rng.choice(["qualitative", "safe", "ordered", "random"], p=[0.4, 0.2, 0.2, 0.2])
    if source == "ordered":
        choices = colormaps[rng.choice(ORDERED)](np.linspace(0.05, 0.95, count))
    elif source == "random":
        choices = rng.uniform(0.05, 0.95, (count, 3))
    elif source == "safe":
        choices = rng.permutation(rng.choice([OKABE_ITO, TOL_BRIGHT]))[:count]
    else:
        choices = rng.permutation(colormaps[rng.choice(QUALITATIVE)].colors)[:count]
    return [to_hex(color) for color in choices]


def choose_palette(rng, kind, bad, ground, outline):
    """Colors that normal vision tells apart, and which of them each viewer confuses."""
    while True:
        colors = some_colors(rng, kind, luma(ground) < 128)
        if differences([*colors, ground]).min() < 8:
            continue
        # An outline as light as a fill cannot be seen on it.
        if outline and min(abs(luma(color) - luma(outline)) for color in colors) < 18:
            continue
        confused = clear_confusions([*colors, ground])
        if confused is None or any(confused.values()) != bad:
            continue
        if all(len(colors) not in pair for pairs in confused.values() for pair in pairs):
            return colors, confused


def every_color(rng, colors, shapes):
    return rng.permutation(np.arange(shapes) % len(colors))


def pie(axes, rng, colors, _outline):
    count = len(colors)
    axes.pie(rng.uniform(1, 2.5, count), colors=colors, autopct="%.0f%%", startangle=17)
    return Geometry(np.arange(count), [(i, (i + 1) % count) for i in range(count)])


def bars(axes, rng, colors, _outline):
    count, stacks = len(colors), rng.integers(3, 7)
    heights = rng.uniform(1, 2, (count, stacks))
    for color, height, top in zip(colors, heights, heights.cumsum(axis=0), strict=True):
        axes.bar(range(stacks), height, bottom=top - height, color=color, width=0.7)
    touching = [(i, i + stacks) for i in range((count - 1) * stacks)]
    return Geometry(np.repeat(np.arange(count), stacks), touching)


def districts(axes, rng, colors, outline):
    """Voronoi cells, which matplotlib draws with seams where they have no outline."""
    while True:
        y, x = np.mgrid[:4, :5]
        sites = np.column_stack([(x + 0.3 + 0.4 * (y % 2)).ravel() / 5, (y + 0.5).ravel() / 4])
        sites += rng.uniform(-0.05, 0.05, sites.shape)
        mirrors = [sites * (-1, 1), sites * (1, -1), (2, 0) + sites * (-1, 1)]
        cells = spatial.Voronoi(np.vstack([sites, *mirrors, (0, 2) + sites * (1, -1)]))
        inner = (cells.ridge_points < len(sites)).all(axis=1)
        ends = cells.vertices[np.array(cells.ridge_vertices)[inner]]
        # Whether two cells touch along a pixel or two is a matter of opinion.
        if np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).min() > 0.03:
            break
    classes = every_color(rng, colors, len(sites))
    style = {"edgecolor": outline, "linewidth": rng.uniform(0.75, 2)} if outline else {}
    for site, own in enumerate(classes):
        corners = cells.vertices[cells.regions[cells.point_region[site]]]
        axes.add_patch(Polygon(corners, facecolor=colors[own], **style))
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    return Geometry(classes, [] if outline else cells.ridge_points[inner])


def grid_geometry(classes):
    index = np.arange(classes.size).reshape(classes.shape)
    across = np.column_stack([index[:, :-1].ravel(), index[:, 1:].ravel()])
    down = np.column_stack([index[:-1].ravel(), index[1:].ravel()])
    return Geometry(classes.ravel(), np.vstack([across, down]))


def heat_map(axes, rng, colors, _outline):
    rows, columns = rng.integers(5, 10, 2)
    classes = every_color(rng, colors, rows * columns).reshape(rows, columns)
    axes.pcolormesh(classes, cmap=ListedColormap(colors))
    return grid_geometry(classes)


def land_cover(axes, rng, colors, _outline):
    """A cell to each pixel: patches of all sizes, sprinkled with single cells."""
    figure = axes.figure
    shape = (int(3.2 * figure.dpi), int(3.8 * figure.dpi))
    fields = ndimage.gaussian_filter(rng.normal(size=(len(colors), *shape)), (0, 5, 5))
    classes = fields.argmax(axis=0)
    sprinkled = rng.random(shape) < rng.uniform(0.02, 0.2)
    classes[sprinkled] = rng.integers(len(colors), size=sprinkled.sum())
    pixels = np.round(255 * np.array([to_rgb(color) for color in colors])).astype(np.uint8)
    figure.figimage(pixels[classes], xo=figure.dpi // 4, yo=figure.dpi // 4)
    axes.set_axis_off()
    return grid_geometry(classes)


def lines(axes, rng, colors, _outline):
    width = rng.uniform(1.3, 2.5)
    for color in colors:
        walk = rng.uniform(-6, 6) + rng.normal(size=24).cumsum()
        axes.plot(walk, color=color, linewidth=width)
    if rng.random() < 0.4:
        axes.grid(alpha=0.4)


def scatter(axes, rng, colors, _outline):
    size, count = rng.uniform(12, 50), rng.integers(20, 120)
    for color in colors:
        axes.scatter(*rng.normal(rng.uniform(-2, 2, 2), 1, (count, 2)).T, color=color, s=size)


def gradient(axes, rng, name):
    heights = ndimage.gaussian_filter(rng.normal(size=(90, 120)), rng.uniform(10, 25))
    shown = axes.imshow(heights, cmap=name, interpolation="bilinear", aspect="auto")
    axes.figure.colorbar(shown)
    samples = [to_hex(color) for color in colormaps[name](np.linspace(0, 1, 40))]
    return any(confusable_pairs(samples, viewer, gradient=True) for viewer in JUDGED)


DRAWINGS = {
    "pie": pie,
    "bars": bars,
    "seams": districts,
    "outlines": districts,
    "faint outlines": districts,
    "heat map": heat_map,
    "land cover": land_cover,
    "lines": lines,
    "scatter": scatter,
}
KINDS = [*DRAWINGS, "gradient"]


def make_sample(seed, number):
    """Any 80 numbers in a row hold each kind as bad and safe, PNG and JPEG, light and dark."""
    rng = np.random.default_rng([seed, number])
    turn, kind = number // len(KINDS), KINDS[number % len(KINDS)]
    bad, jpeg, dark = (bool(turn >> bit & 1) for bit in range(3))
    ground, ink = (str(rng.choice(["#000000", "#1E1E1E"])), "white") if dark else ("white", "black")
    dpi, quality = int(rng.choice([80, 100, 150, 200])), int(rng.integers(75, 96))
    style = dict.fromkeys(["text.color", "axes.edgecolor", "xtick.color", "ytick.color"], ink)
    with rc_context(style):
        figure = Figure(figsize=(5.6, 4), dpi=dpi, facecolor=ground)
        axes = figure.add_axes((0.1, 0.1, 0.66, 0.8), facecolor=ground, title="Share by district")
        colors, regions = [], None
        if kind == "gradient":
            bad = gradient(axes, rng, rng.choice(GRADIENTS[bad]))
        else:
            faint = "#202020" if dark else "white"
            outline = {"outlines": rng.choice([ink, ground]), "faint outlines": faint}.get(kind)
            colors, confused = choose_palette(rng, kind, bad, ground, outline)
            geometry = DRAWINGS[kind](axes, rng, colors, outline)
            # Without swatches, thin marks alone must give their colors away.
            if geometry and rng.random() < 0.8:
                geometry.swatches = len(colors)
                keys = [Patch(facecolor=c, label=f"Class {i}") for i, c in enumerate(colors)]
                figure.legend(handles=keys, loc="upper right", frameon=False, handleheight=1.2)
            # JPEG does not keep single pixels, so such a map has no count to find.
            if geometry and not (jpeg and kind == "land cover"):
                regions = tuple(geometry.regions(p) for p in [(), *confused.values()])
        saved = io.BytesIO()
        options = {"quality": quality} if jpeg else {"compress_level": 0}
        figure.savefig(saved, format="jpeg" if jpeg else "png", pil_kwargs=options)
    form = f"JPEG {quality}" if jpeg else "PNG"
    name = f"{number}: {kind}, {'dark' if dark else 'light'}, {dpi} dpi, {form}"
    return Sample(name, Image.open(saved), bad, regions, colors)
