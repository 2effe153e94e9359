"""What color-blind readers lose of a map or chart."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridreach import _core
from gridreach._arguments import as_array, as_number, as_threads
from gridreach._colors import Levels, as_color_table, as_palette, list_figure_colors
from gridreach._images import (
    Pixels,
    add_channel_axis,
    as_pixels,
    convert_like,
    get_figure,
    is_pillow,
    reject_color_list,
    restore_profile,
)


class Place(NamedTuple):
    """Where a finding is: a border that vanishes, or with `length` 0 an area of one color."""

    #: A pixel on it.
    row: int
    col: int
    #: Top, left, bottom and right, the last two exclusive.
    bbox: tuple[int, int, int, int]
    #: In pixel edges.
    length: int


@dataclass(frozen=True)
class ConfusablePair:
    """Two colors that a viewer confuses."""

    #: Hex values, in rising order, and their plain names.
    colors: tuple[str, str]
    names: tuple[str, str]
    #: CIEDE2000 with normal vision, and for this viewer.
    normal_difference: float
    seen_difference: float
    #: Pixel edges along which the two touch with no outline.
    border: int
    #: Up to 20 stretches of that border, longest first. Without a border: one place for each
    #: color, or in continuous tone the areas that lose the most contrast.
    places: tuple[Place, ...]
    #: In continuous tone, the fraction of the local color contrast lost at ``places[0]``.
    lost_contrast: float = 0.0

    @property
    def touching(self) -> bool:
        """Whether regions of the two colors merge anywhere."""
        return self.border > 0


@dataclass(frozen=True)
class ViewerReport:
    """What one viewer sees."""

    #: Whether the verdict covers this viewer.
    judged: bool
    regions: int | None
    #: Worst first.
    pairs: tuple[ConfusablePair, ...]


class PaletteReport:
    """The result of `check_palette`. It is true only if the colors pass, and it can be pickled.

    Its text lists the findings and the repair.

    Attributes
    ----------
    verdict : {"pass", "confusable"}
    viewers : dict of str to ViewerReport
        All four, whichever of them the verdict covers.
    """

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments
        self._report = self._check(*arguments)
        self.verdict = self._report.verdict
        self.viewers = {
            name: ViewerReport(
                judged,
                regions,
                tuple(
                    ConfusablePair(*pair[:5], tuple(map(Place._make, pair[5])), pair[6])
                    for pair in pairs
                ),
            )
            for name, judged, regions, pairs in self._report.viewers()
        }

    def _check(self, *arguments: Any) -> _core.VisionReport:
        return _core.check_palette(*arguments)

    @cached_property
    def _repair(self) -> _core.Repair:
        return self._report.suggest_repair()

    @property
    def replacements(self) -> dict[str, str]:
        """New hex values by old ones. Empty if none are needed, or if none would do."""
        return self._repair.replacements()

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __repr__(self) -> str:
        return self._report.describe(self._repair).rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        # The check is deterministic, so unpickling repeats it.
        return type(self), self._arguments


class VisionReport(PaletteReport):
    """The result of `check_vision`. It is true only if the image passes.

    Its text lists the findings and the repair, and a notebook shows the marked images too.

    Attributes
    ----------
    verdict : {"pass", "merge", "confusable", "inconclusive"}
    regions : int or None
        With normal vision, without the background. None for gradients, and for images that are
        not understood.
    viewers : dict of str to ViewerReport
        All four, whichever of them the verdict covers.
    palette : dict of str to str
        The hex value of each color found, and its role: "background", "fill", "mark", "overlay",
        "annotation" or "ramp".
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.regions = self._report.regions
        self.palette = self._report.palette()

    def _check(self, *arguments: Any) -> _core.VisionReport:
        self._image, viewers, self._threads, source_colors, raster = arguments
        self._pixels: Pixels
        self._is_classified = False
        if raster:
            classes, mask, table = raster
            self._pixels, report = _core.check_classes(classes, mask, table, viewers, self._threads)
            if report:
                self._is_classified = True
                return report
        else:
            self._pixels = as_pixels(self._image)
        pixels = add_channel_axis(self._pixels)
        return _core.check_vision(pixels, viewers, self._threads, source_colors)

    def fixed(self) -> Any:
        """Return the image recolored so that it passes, with clean edges and untouched text.

        Returns
        -------
        ndarray of uint8, or a Pillow image if one was checked

        Raises
        ------
        ValueError
            If there is no repair, as for a gradient. The message says what to use instead.
        """
        if self._is_classified and (self or self.replacements):
            _, viewers, threads, _, (classes, mask, table) = self._arguments
            changes = {
                tuple(bytes.fromhex(old[1:])): tuple(bytes.fromhex(new[1:]))
                for old, new in self.replacements.items()
            }
            table = [changes.get(color, color) for color in table]
            return _core.check_classes(classes, mask, table, viewers, threads)[0]
        pixels = self._report.fixed(add_channel_axis(self._pixels), self._threads)
        edited = convert_like(self._image, pixels.reshape(self._pixels.shape))
        return restore_profile(self._image, edited)

    def _repr_html_(self) -> str:
        # Imported here, since only notebooks need what it imports.
        from gridreach._notebook import format_gallery

        step = max(self._pixels.shape) // 1400 + 1
        original = add_channel_axis(self._pixels)[::step, ::step]
        images = {"Original": original}
        for name, view in self.viewers.items():
            if view.judged and view.pairs:
                seen = _core.simulate(original, name, 1.0, self._threads)
                self._report.mark_borders(seen, name)
                marked = ", with lost borders marked" if view.pairs[0].touching else ""
                images[f"As {name} viewers see it{marked}"] = seen
        return format_gallery(images, repr(self))


def as_viewer(viewer: object) -> str:
    """Return a name for the extension, which knows the valid ones."""
    if not isinstance(viewer, str):
        raise TypeError(f"viewer: must be a name such as 'deutan', not {type(viewer).__name__}")
    return viewer.lower()


def as_viewers(viewers: str | Iterable[str]) -> list[str]:
    """Return one name or several as a list."""
    names = viewers if isinstance(viewers, Iterable) and not isinstance(viewers, str) else [viewers]
    return [as_viewer(name) for name in names]


def simulate(image: Any, viewer: str, *, severity: float = 1.0, threads: int | None = None) -> Any:
    """Return a image as a color-blind viewer sees it. Grays and alpha are unchanged.

    Parameters
    ----------
    image : array_like, Pillow image, or matplotlib Figure or Axes
        An array holds sRGB as (rows, columns), or with up to four channels last. Floats run from
        0 to 1, uint16 to 65535, and other integers to 255.
    viewer : {"protan", "deutan", "tritan", "achromat"}
    severity : float, optional
        From 0, normal vision, to 1.
    threads : int, optional
        By default, every core that pays off.

    Returns
    -------
    ndarray of uint8 in the array's shape, or a Pillow image if one was given

    Examples
    --------
    >>> red_and_gray = np.array([[[255, 0, 0], [90, 90, 90]]], dtype=np.uint8)
    >>> gridreach.simulate(red_and_gray, "deutan").tolist()
    [[[164, 139, 0], [90, 90, 90]]]
    """
    pixels = as_pixels(image)
    seen = _core.simulate(
        add_channel_axis(pixels),
        as_viewer(viewer),
        float(as_number("severity", severity)),
        as_threads(threads),
    )
    return convert_like(image, seen.reshape(pixels.shape))


def check_vision(
    image: Any,
    *,
    viewers: str | Iterable[str] = ("protan", "deutan"),
    color_table: Mapping[int, Any] | Sequence[Any] | None = None,
    threads: int | None = None,
) -> VisionReport:
    """Find which colors and regions of a map, chart or micrograph merge for color-blind readers.

    Parameters
    ----------
    image : array_like, Pillow image, or matplotlib Figure or Axes
        As for `simulate`. Transparent parts count as white. The report refers to a uint8 array
        without copying it, so leave it unchanged until you are done with the report.
    viewers : str or iterable of str, optional
        Those whom the verdict covers, of "protan", "deutan", "tritan" and "achromat".
    color_table : dict or sequence of colors, optional
        The color of each class, as from rasterio's ``colormap(1)``. `image` is then a 2D array of
        classes, whose regions are exact. Masked cells and classes with no color are left out.
    threads : int, optional
        By default, every core that pays off.

    Examples
    --------
    >>> flag = np.full((60, 80, 3), 255, dtype=np.uint8)
    >>> flag[10:50, 10:40] = 214, 39, 40
    >>> flag[10:50, 40:70] = 44, 160, 44
    >>> report = gridreach.check_vision(flag)
    >>> report.verdict, report.regions, report.viewers["deutan"].regions
    ('merge', 2, 1)
    >>> report.viewers["deutan"].pairs[0].names
    ('green', 'red')
    >>> gridreach.check_vision(report.fixed()).verdict
    'pass'
    """
    source_colors: list[Levels] = []
    raster = None
    if color_table is not None:
        classes, mask = as_array("image", image)
        if classes.dtype.kind not in "iu" or classes.ndim != 2:
            raise TypeError("image: must be a 2D array of integers if color_table is given")
        if classes.dtype not in (np.uint8, np.uint16):
            is_outside = (classes < 0) | (classes > np.iinfo(np.uint16).max)
            mask = is_outside if mask is None else mask | is_outside
            classes = classes.astype(np.uint16)
        image, raster = None, (classes, mask, as_color_table(color_table))
    else:
        reject_color_list(image)
        figure = get_figure(image)
        image = image if is_pillow(image) else as_pixels(image)
        source_colors = list_figure_colors(figure) if figure else []
    return VisionReport(image, as_viewers(viewers), as_threads(threads), source_colors, raster)


def check_palette(
    colors: Any,
    *,
    viewers: str | Iterable[str] = ("protan", "deutan"),
    use: str | None = None,
) -> PaletteReport:
    """Find which colors of a list or a color map look alike to color-blind readers.

    Parameters
    ----------
    colors : iterable of colors, or matplotlib color map
        Up to 256 CSS colors or RGB tuples. Tuples run from 0 to 255 if any number exceeds 1, and
        otherwise from 0 to 1.
    viewers : str or iterable of str, optional
        Those whom the verdict covers, as for `check_vision`.
    use : {"areas", "lines", "gradient"}, optional
        Lines and dots need larger differences than areas. The colors of a gradient are its stops.
        The default is "gradient" for a continuous color map, and otherwise "areas".

    Examples
    --------
    >>> gridreach.check_palette(["#0B8043", "#A52714"]).verdict
    'pass'
    >>> report = gridreach.check_palette(["#0B8043", "#A52714"], use="lines")
    >>> report.verdict, len(report.replacements)
    ('confusable', 1)
    """
    levels, default_use = as_palette(colors)
    if not isinstance(use, str | None):
        raise TypeError(f"use: must be a name such as 'lines', not {type(use).__name__}")
    return PaletteReport(levels, default_use if use is None else use, as_viewers(viewers))
