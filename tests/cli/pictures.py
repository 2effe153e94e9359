"""Small pictures for the vision and simulate commands."""

import struct

import numpy as np
from PIL import Image

RED, GREEN, BLUE = (214, 39, 40), (44, 160, 44), (31, 119, 180)


def flag(left=RED, right=GREEN):
    """Two fields on white, which meet at x = 96."""
    pixels = np.full((128, 192, 3), 255, np.uint8)
    pixels[16:112, 16:96] = left
    pixels[16:112, 96:176] = right
    return Image.fromarray(pixels)


def noise(side=96):
    return Image.fromarray(np.random.default_rng(1).integers(256, size=(side, side, 3), dtype="u1"))


def display_p3_profile():
    """A least ICC profile with Display P3's primaries and sRGB's curve."""

    def fixed(*numbers):
        return struct.pack(f">{len(numbers)}i", *(round(number * 65536) for number in numbers))

    d50 = fixed(0.9642, 1, 0.8249)
    curve = b"para\0\0\0\0\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
    tags = {
        b"wtpt": b"XYZ \0\0\0\0" + d50,
        b"rXYZ": b"XYZ \0\0\0\0" + fixed(0.51512, 0.24120, -0.00105),
        b"gXYZ": b"XYZ \0\0\0\0" + fixed(0.29198, 0.69225, 0.04189),
        b"bXYZ": b"XYZ \0\0\0\0" + fixed(0.15710, 0.06657, 0.78407),
        **dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve),
    }
    table, data = struct.pack(">I", len(tags)), b""
    for name, value in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(data), len(value))
        data += value
    size = struct.pack(">I", 128 + len(table) + len(data))
    header = (size + b"\0\0\0\0\4\0\0\0mntrRGB XYZ " + bytes(12) + b"acsp").ljust(68, b"\0") + d50
    return header.ljust(128, b"\0") + table + data
