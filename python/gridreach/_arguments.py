"""Converts arguments to the extension's types. Each error message starts with the parameter."""

import itertools
import numbers
import operator
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Number: TypeAlias = int | float | np.integer[Any] | np.floating[Any] | np.bool_

CORE_DTYPES = frozenset(map(np.dtype, "?bBhHiIlLqQfd"))
MAX_INT32 = 2**31 - 1
MAX_INT64 = 2**63 - 1


def load_array(name: str, array: Any) -> Array:
    """Return any array-like as a NumPy array. A Dask array is computed, and keeps its mask."""
    if hasattr(array, "__dask_graph__") and array.__dask_graph__() is not None:
        array = (array.data if hasattr(array, "dims") else array).compute()
    try:
        return np.asanyarray(array)  # type: ignore[no-any-return]
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name}: is not a rectangular array ({error})") from None


def as_array(name: str, array: ArrayLike) -> tuple[Array, NDArray[np.bool_] | None]:
    """Return the data of any array-like, and its mask if any cell is masked.

    Only objects and variable-width strings are copied.
    """
    loaded = array if type(array) is np.ndarray else load_array(name, array)
    if loaded.dtype.kind in "OT" and loaded.ndim:
        return convert_objects(name, loaded)
    if type(loaded) is np.ndarray:
        return loaded, None
    # Accessing np.ma imports it, which takes longer than most calls do.
    if hasattr(loaded, "mask") and np.ma.is_masked(loaded):
        return np.asarray(loaded), np.ma.getmaskarray(loaded)
    return np.asarray(loaded), None


def convert_objects(name: str, array: Array) -> tuple[Array, NDArray[np.bool_] | None]:
    """Return strings or numbers in a fixed-width type, and the mask of the missing ones.

    NaN and pandas' NA are missing, and so is None among strings.
    """
    items = np.asarray(array).ravel().tolist()
    types = set(map(type, items))
    has_text = any(issubclass(it, str | bytes) for it in types)
    missing_types = {it for it in types if it.__name__ == "NAType"}
    missing_types |= {type(None)} if has_text else set()
    mask = np.ma.getmaskarray(array).flatten()
    if missing_types or any(issubclass(it, float) for it in types):
        mask |= [type(it) in missing_types or it != it for it in items]
    if mask.any():
        items = list(itertools.compress(items, ~mask))
        types = set(map(type, items))
    kinds = (str, bytes, numbers.Number | np.bool_)
    if not any(all(issubclass(it, kind) for it in types) for kind in kinds):
        names = ", ".join(sorted(it.__name__ for it in types))
        raise TypeError(f"{name}: must hold only numbers or only text; got {names}")
    present = np.array(items)
    data = np.zeros(mask.shape, present.dtype)
    data[~mask] = present
    return data.reshape(array.shape), mask.reshape(array.shape) if mask.any() else None


def is_borrowable(array: Array) -> bool:
    """Return whether the extension can use an array as it is. It knows native order only as "="."""
    return array.dtype in CORE_DTYPES and array.dtype.byteorder in "=|" and array.flags.aligned


def as_cells(name: str, array: Array) -> Array:
    """Return real numbers in a form that the extension borrows, copying them only if it must.

    float16 widens to float32. Long doubles are taken if float64 holds them exactly.
    """
    if is_borrowable(array):
        return array
    dtype = array.dtype
    if dtype.kind not in "biuf":
        raise TypeError(f"{name}: must hold real numbers; got {dtype}")
    if dtype.itemsize > 8:
        if not fits_float64(array):
            raise ValueError(f"{name}: holds long doubles that float64 cannot hold exactly")
        return array.astype(np.float64)
    native = np.dtype("f" if dtype.char == "e" else dtype.char)
    if dtype == native and array.flags.aligned:
        return array.view(native)  # Only the spelling of the byte order differs.
    return array.astype(native)


def fits_float64(array: Array) -> bool:
    """Return whether narrowing to float64 would change no value."""
    with np.errstate(over="ignore", under="ignore"):
        return np.array_equal(array.astype(np.float64), array, equal_nan=True)


def as_number(name: str, number: object) -> int | float:
    """Return any real scalar as the int or float that the extension takes for a cell's value."""
    if type(number) is float or (type(number) is int and abs(number) <= MAX_INT64):
        return number
    if isinstance(number, np.ndarray) and number.ndim == 0:
        number = number[()]
    if isinstance(number, numbers.Integral | np.bool_):
        integer = int(number)
        if -(2**63) <= integer < 2**64:
            return integer
        if abs(integer) > sys.float_info.max:
            raise ValueError(f"{name}: is too large for any cell")
        # Rounding must not turn -2**63 - 1 into a value that an int64 cell can hold.
        return min(float(integer), -(2.0**63) - 2048) if integer < 0 else float(integer)
    if isinstance(number, numbers.Real):
        return float(number)
    raise TypeError(f"{name}: must be a real number; got {type(number).__name__}")


def as_integer(name: str, number: Any, minimum: int = 0, maximum: int = MAX_INT64) -> int:
    """Return an integer from `minimum` to `maximum`."""
    try:
        integer = operator.index(number)
    except TypeError:
        raise TypeError(f"{name}: must be an integer; got {type(number).__name__}") from None
    if not minimum <= integer <= maximum:
        bound = f"at least {minimum}" if integer < minimum else f"at most {maximum}"
        raise ValueError(f"{name}: must be {bound}; got {integer}")
    return integer


def as_axis(name: str, axis: object, axis_count: int) -> int:
    """Return the index of one of `axis_count` axes, which may be counted from the end."""
    return as_integer(name, axis, -axis_count, axis_count - 1) % axis_count


def as_threads(threads: int | None) -> int:
    """Return the extension's thread count, in which 0 means automatic."""
    return 0 if threads is None else as_integer("threads", threads, 0, MAX_INT32)
