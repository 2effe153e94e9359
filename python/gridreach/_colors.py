"""Converts CSS colors, RGB tuples and matplotlib color maps to 8-bit sRGB."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from gridreach import _core
from gridreach._images import is_instance

Levels: TypeAlias = tuple[int, int, int]

MAX_COLORS = 256
#: A listed color map with more entries than this is a gradient.
MAX_QUALITATIVE_COLORS = 32
MAX_SAMPLED_COLORS = 10_000


def parse_color(name: str, color: Any, scale: int) -> tuple[Levels, float]:
    """Return the levels and opacity of a string, or of 3 or 4 numbers from 0 to `scale`."""
    if isinstance(color, str):
        if parsed := _core.parse_css_color(color.strip()):
            return parsed[:3], parsed[3]
        colors = sys.modules.get("matplotlib.colors")
        if not (colors and colors.is_color_like(color)):
            raise ValueError(f"{name}: {color!r} is not a CSS color")
        color, scale = colors.to_rgba(color), 1
    values = np.asarray(color)
    if values.shape not in ((3,), (4,)) or values.dtype.kind not in "iuf":
        raise TypeError(f"{name}: each must be a CSS color or an RGB tuple, not {color!r}")
    if not ((values >= 0) & (values <= scale)).all():
        raise ValueError(f"{name}: the components of {color!r} must be from 0 to {scale}")
    red, green, blue = (round(255 * float(value) / scale) for value in values[:3])
    return (red, green, blue), float(values[3]) / scale if len(values) == 4 else 1.0


def parse_colors(name: str, colors: list[Any]) -> list[tuple[Levels, float]]:
    """Parse each color. Numbers run to 255 if any of them exceeds 1, and otherwise to 1."""
    numbers = [np.asarray(color) for color in colors if not isinstance(color, str)]
    exceeds_one = any(values.dtype.kind in "iuf" and (values > 1).any() for values in numbers)
    return [parse_color(name, color, 255 if exceeds_one else 1) for color in colors]


def as_palette(colors: Any) -> tuple[list[Levels], str]:
    """Return the colors of a list or a color map, and the use that they have by default."""
    use = "areas"
    if is_instance(colors, "matplotlib.colors", "Colormap"):
        is_listed = is_instance(colors, "matplotlib.colors", "ListedColormap")
        use = "areas" if is_listed and colors.N <= MAX_QUALITATIVE_COLORS else "gradient"
        colors = colors(np.linspace(0, 1, min(colors.N, MAX_COLORS)))[:, :3]
    if isinstance(colors, str | Mapping) or not isinstance(colors, Iterable):
        raise TypeError(
            f"colors: must be a list of colors or a color map, not {type(colors).__name__}"
        )
    parsed = parse_colors("colors", list(colors))
    if any(opacity < 1 for _, opacity in parsed):
        raise ValueError("colors: must be opaque; give each color as it shows on the page")
    return [levels for levels, _ in parsed], use


def as_color_table(table: Any) -> list[Levels | None]:
    """Return the color of each class from 0 up; None for a transparent or absent one."""
    entries = table.items() if isinstance(table, Mapping) else enumerate(table)
    colors = {int(index): color for index, color in entries if color is not None}
    if not all(0 <= index <= np.iinfo(np.uint16).max for index in colors):
        raise ValueError("color_table: classes must be from 0 to 65535")
    result: list[Levels | None] = [None] * (max(colors, default=0) + 1)
    parsed = parse_colors("color_table", list(colors.values()))
    for index, (levels, opacity) in zip(colors, parsed, strict=True):
        result[index] = levels if opacity > 0 else None
    return result


def list_figure_colors(figure: Any) -> list[Levels]:
    """Return the colors of a matplotlib figure's lines, patches and collections."""
    to_rgba_array = sys.modules["matplotlib.colors"].to_rgba_array
    found: set[Levels] = set()
    for artist in figure.findobj():
        for getter in ("get_color", "get_facecolor", "get_edgecolor", "get_markerfacecolor"):
            if not hasattr(artist, getter):
                continue
            rgba = to_rgba_array(getattr(artist, getter)())
            levels = np.rint(255 * rgba[rgba[:, 3] > 0, :3][:MAX_SAMPLED_COLORS]).astype(int)
            # An artist with more colors takes them from a color map.
            if len(distinct := np.unique(levels, axis=0)) <= MAX_QUALITATIVE_COLORS:
                found.update(map(tuple, distinct.tolist()))
    return sorted(found)
