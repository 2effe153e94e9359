"""Turns arrays, Pillow images and matplotlib figures into 8-bit sRGB.

Neither library is imported unless the caller has done so already.
"""

import importlib
import io
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridreach._arguments import Array, as_array

Pixels: TypeAlias = NDArray[np.uint8]


def is_instance(value: object, module: str, name: str) -> bool:
    """Tell whether a value is of another package's class."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_pillow(image: object) -> bool:
    """Tell whether a value is a Pillow image."""
    return is_instance(image, "PIL.Image", "Image")


def import_pillow(name: str) -> Any:
    """Return one of Pillow's modules. matplotlib depends on it too."""
    return importlib.import_module(f"PIL.{name}")


def get_figure(image: Any) -> Any:
    """Return the matplotlib figure that `image` is or belongs to; otherwise None."""
    if is_instance(image, "matplotlib.figure", "Figure"):
        return image
    return image.figure.figure if is_instance(image, "matplotlib.axes", "Axes") else None


def draw_figure(figure: Any, part: Any) -> Any:
    """Return a Pillow image of the figure, or of `part` with its labels and legend."""
    saved = io.BytesIO()
    options = {}
    if part is not figure:
        figure.draw_without_rendering()
        box = part.get_tightbbox().transformed(figure.dpi_scale_trans.inverted())
        options["bbox_inches"] = box.padded(0.05)
    figure.savefig(saved, format="png", pil_kwargs={"compress_level": 0}, **options)
    return import_pillow("Image").open(saved)


def reject_color_list(image: Any) -> None:
    """Raise for a list of colors, which would otherwise be read as a narrow gray image."""
    if is_pillow(image) or get_figure(image):
        return
    is_list = isinstance(image, list | tuple)
    has_names = is_list and any(isinstance(item, str) for item in image)
    if (
        has_names
        or is_instance(image, "matplotlib.colors", "Colormap")
        or np.shape(image)[1:] in ((3,), (4,))
    ):
        raise ValueError("image: is a list of colors, not an image; use check_palette")


def as_pixels(image: Any) -> Pixels:
    """Return (rows, columns) of gray, or (rows, columns, channels). A uint8 array is not copied."""
    if figure := get_figure(image):
        image = draw_figure(figure, image)
    pixels, mask = as_array("image", as_displayed(image) if is_pillow(image) else image)
    if pixels.dtype.kind not in "biuf":
        raise TypeError(
            "image: must be an array of numbers, a Pillow image or a matplotlib figure, "
            f"not {type(image).__name__}"
        )
    if mask is not None:
        raise ValueError("image: has masked cells; make them transparent in an alpha channel")
    if pixels.ndim != 2 and (pixels.ndim != 3 or not 1 <= pixels.shape[2] <= 4):
        raise ValueError(f"image: must have rows, columns and 1 to 4 channels, not {pixels.shape}")
    return as_levels(pixels)


def add_channel_axis(pixels: Pixels) -> Pixels:
    """Return a view that has a channel axis."""
    return pixels if pixels.ndim == 3 else pixels[..., np.newaxis]


def as_levels(pixels: Array) -> Pixels:
    """Return levels from 0 to 255, for floats from 0 to 1 and for uint16 over its whole range."""
    if pixels.dtype == np.uint8:
        return pixels
    white = 1 if pixels.dtype.kind in "bf" else 65535 if pixels.dtype.char == "H" else 255
    tolerance = 1e-3 if pixels.dtype.kind == "f" else 0
    if pixels.size and not (-tolerance <= pixels.min() and pixels.max() <= white + tolerance):
        raise ValueError(f"image: {pixels.dtype} values must be from 0 to {white}")
    levels = np.multiply(pixels, 255 / white, dtype=np.float32)
    rounded: Pixels = np.rint(levels, out=levels).astype(np.uint8)
    return rounded


def as_displayed(image: Any) -> Any:
    """Return a Pillow image upright and in sRGB, as a viewer shows it."""
    image = import_pillow("ImageOps").exif_transpose(image)
    if image.mode == "F" or image.mode.startswith("I"):
        return np.asarray(image).astype(np.uint16) if image.mode == "I" else image
    transparent = image.mode in ("RGBA", "RGBa", "LA", "PA") or "transparency" in image.info
    profile = image.info.get("icc_profile")
    if not profile:
        return image.convert("RGBA" if transparent else "RGB")
    cms = import_pillow("ImageCms")
    source = cms.ImageCmsProfile(io.BytesIO(profile))
    mode = {"GRAY": "L", "CMYK": "CMYK"}.get(source.profile.xcolor_space.strip(), "RGB")
    # A profile survives `convert`, and then no longer describes the pixels.
    if mode != "RGB" and image.mode not in {"L": ("L", "LA", "1"), "CMYK": ("CMYK",)}[mode]:
        return image.convert("RGBA" if transparent else "RGB")
    displayed = cms.profileToProfile(
        image.convert(mode), source, cms.createProfile("sRGB"), renderingIntent=1, outputMode="RGB"
    )
    if transparent:
        displayed.putalpha(image.convert("RGBA").getchannel("A"))
    return displayed


def convert_like(image: Any, pixels: Pixels) -> Any:
    """Return the pixels as a Pillow image of the same resolution if `image` is one."""
    if not is_pillow(image):
        return pixels
    result = import_pillow("Image").fromarray(pixels)
    if "dpi" in image.info:
        result.info["dpi"] = image.info["dpi"]
    return result


def restore_profile(original: Any, edited: Any) -> Any:
    """Return `edited` in the RGB profile of `original`, if that is a Pillow image with one."""
    if not is_pillow(original) or not (profile := original.info.get("icc_profile")):
        return edited
    cms = import_pillow("ImageCms")
    target = cms.ImageCmsProfile(io.BytesIO(profile))
    if target.profile.xcolor_space.strip() != "RGB" or edited.mode not in ("RGB", "RGBA"):
        return edited
    result = cms.profileToProfile(edited, cms.createProfile("sRGB"), target, renderingIntent=1)
    result.info |= edited.info | {"icc_profile": profile}
    return result
