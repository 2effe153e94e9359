"""Classes that the extension has no type for: colors, text, and some kinds of numbers.

Each distinct value gets an index into a sorted palette, and the extension works on the indices.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridreach import _core
from gridreach._arguments import Array, as_cells, as_number


class Palette:
    """A grid as `classes`, which index the sorted `values`. A color is one structured value."""

    def __init__(self, data: Array, has_channels: bool) -> None:
        """Take a grid, with its channels on the last axis if it has any."""
        data = data.astype(data.dtype.newbyteorder("="), copy=False)
        self.dtype = data.dtype
        self.channels = data.shape[-1] if has_channels else 0
        if has_channels:
            self.classes, colors = _core.index_colors(as_cells("grid", data), data.ndim - 1)
            self.values = self._as_records(colors)
        elif data.dtype.char == "e":
            self.classes, self.values = _index_halves(data)
        elif data.dtype.char in "gG":
            values, indices = np.unique(data, return_inverse=True)
            self.classes, self.values = np.empty_like(data, np.intp), values[~np.isnan(values)]
            self.classes[...] = indices.reshape(data.shape)
        else:
            # A complex number sorts as its two parts do, and text as its characters do.
            part = {"F": "f", "D": "d", "S": "B", "U": "I"}[data.dtype.char]
            parts = as_cells("grid", data[..., np.newaxis].view(part))
            self.classes, rows = _core.index_colors(parts, data.ndim)
            self.values = np.ascontiguousarray(rows).view(data.dtype)[:, 0]
        self.is_nan: NDArray[np.bool_] | None = None
        if data.dtype.kind in "fc" and self.classes.max(initial=0) >= len(self.values):
            self.is_nan = self.classes >= len(self.values)

    def _as_records(self, colors: Array) -> Array:
        record = np.dtype([("", self.dtype)] * self.channels)
        return np.ascontiguousarray(colors, self.dtype).view(record)[:, 0]

    def read(self, name: str, value: Any, *, broadcast: bool = True) -> Array | None:
        """Return a user's value as an array of one, or None if no cell could hold it.

        With `broadcast`, one number stands for the color that has it in every channel.
        """
        if self.dtype.kind in "SU":
            if not isinstance(value, str | bytes):
                raise TypeError(f"{name}: must be text, as the grid is; got {value!r}")
            return np.array([value], self.dtype) if len(value) <= self.max_length else None
        if not self.channels:
            if not isinstance(value, complex | np.inexact):
                as_number(name, value)
            return _convert_exactly(np.array([value]), self.dtype)
        if broadcast and np.ndim(value) == 0:
            value = [value] * self.channels
        if np.shape(value) != (self.channels,):
            raise ValueError(f"{name}: needs colors of {self.channels} channels; got {value!r}")
        color = _convert_exactly(
            np.array([as_number(name, part) for part in value], object), self.dtype
        )
        return None if color is None else self._as_records(color[np.newaxis])

    @property
    def max_length(self) -> int:
        """The maximum number of characters in a cell of text."""
        return self.dtype.itemsize // (4 if self.dtype.kind == "U" else 1)

    def include(self, named: Sequence[Array | None]) -> None:
        """Add each result of `read` to the palette, even if no cell has that value."""
        absent = [value for value in named if value is not None and not self._contains(value)]
        if not absent:
            return
        added = np.unique(np.concatenate(absent))
        indices = np.searchsorted(self.values, added)
        old = np.arange(len(self.values) + 1)
        new = old + np.searchsorted(indices, old, side="right")
        self.classes = new.astype(np.min_scalar_type(new[-1]))[np.minimum(self.classes, old[-1])]
        self.values = np.insert(self.values, indices, added)

    def _contains(self, value: Array) -> bool:
        return bool(np.searchsorted(self.values, value[0], side="right") > self.get_index(value))

    def get_index(self, value: Array) -> int:
        """Return the index of a value that is in the palette."""
        return int(np.searchsorted(self.values, value[0]))

    def decode(self, classes: Array) -> Array:
        """Return the values of a row of classes; colors get a column for each channel."""
        values: Array = self.values[classes]
        return values.view(self.dtype).reshape(-1, self.channels) if self.channels else values


def _index_halves(data: Array) -> tuple[Array, Array]:
    """Number float16 cells by their bits, which is faster than widening them. NaN comes last."""
    infinity = 0x7C00
    positive = np.arange(infinity + 1, dtype=np.uint16).view(np.float16)
    bits = as_cells("grid", data.view(np.uint16))
    if bits.max(initial=0) <= infinity:
        return bits, positive
    sign = bits.view(np.int16) >> 15
    classes = bits.view(np.int16) & 0x7FFF
    classes ^= sign
    classes -= sign
    classes += infinity
    return classes.view(np.uint16), np.concatenate([-positive[:0:-1], positive])


def _convert_exactly(numbers: Array, dtype: np.dtype[Any]) -> Array | None:
    """Convert as the extension does: floats round to the nearest, and integers never do."""
    if numbers.dtype.kind == "c" and dtype.kind != "c":
        return None if numbers.imag.any() else _convert_exactly(numbers.real, dtype)
    if dtype.kind in "fc":
        with np.errstate(over="ignore"):
            cells = numbers.astype(dtype)
        return None if np.any(np.isinf(cells) & (abs(numbers) != np.inf)) else cells
    minimum, maximum = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    fits = all(minimum <= number <= maximum and number == int(number) for number in numbers)
    return numbers.astype(dtype) if fits else None
