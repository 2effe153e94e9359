"""Images in a notebook's HTML, with nothing but the standard library."""

import base64
import html
import struct
import zlib

import numpy as np

from gridreach._images import Pixels


def encode_png(pixels: Pixels) -> bytes:
    """Return a PNG file of (rows, columns, channels)."""
    rows, columns, channels = pixels.shape
    color_type = (0, 4, 2, 6)[channels - 1]
    unfiltered_rows = np.pad(pixels.reshape(rows, -1), ((0, 0), (1, 0)))
    chunks = (
        b"IHDR" + struct.pack(">IIBBxxx", columns, rows, 8, color_type),
        b"IDAT" + zlib.compress(unfiltered_rows.tobytes()),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def format_gallery(images: dict[str, Pixels], text: str) -> str:
    """Return captioned images side by side, above preformatted text."""
    figures = "".join(
        '<figure style="margin:0;flex:0 1 26em">'
        f"<figcaption>{html.escape(caption)}</figcaption>"
        f'<img alt="{html.escape(caption)}" style="width:100%;background:white" '
        f'src="data:image/png;base64,{base64.b64encode(encode_png(pixels)).decode()}"></figure>'
        for caption, pixels in images.items()
    )
    return (
        f'<div style="display:flex;flex-wrap:wrap;gap:1em">{figures}</div>'
        f"<pre>{html.escape(text)}</pre>"
    )
