"""Converts what is passed by value to exactly the bytes of its C++ type, or refuses it."""

import math
import numbers
import struct
from typing import Any

from nvcc_plugin.kernels.arguments import layouts
from nvcc_plugin.kernels.signature import Type

_FLOATS = {2: struct.Struct("=e"), 4: struct.Struct("=f"), 8: struct.Struct("=d")}
_BFLOAT_DIGITS, _BFLOAT_LEAST_EXPONENT = 8, -125


def to_bytes(value: Any, wanted: Type) -> bytes:
    """Raises `TypeError` or `ValueError`, whose text continues a sentence about the parameter."""
    if wanted.kind == "s":
        return _struct(value, wanted)
    if not wanted.extents:
        return _number(value, wanted)
    if isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real):
        value = (value.real, value.imag)
    is_listed = isinstance(value, tuple | list) or getattr(value, "ndim", 0) == 1
    if not is_listed or len(value) != wanted.count:
        raise TypeError(f"takes a tuple of {wanted.count} numbers, not {described(value)}.")
    return b"".join(_number(each, wanted) for each in value)


def from_bytes(data: bytes, given: Type) -> object:
    """A function's result."""
    if given.is_pointer:
        return int.from_bytes(data, "little")
    if given.kind in "vs":
        return data or None
    step = given.scalar_bytes
    values = tuple(_read(data[start : start + step], given) for start in range(0, len(data), step))
    return values if given.extents else values[0]


def described(value: object) -> str:
    name = type(value).__name__
    if isinstance(value, numbers.Number) and not isinstance(value, int):
        return f"the {name} {value}"
    return "None" if value is None else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"


def _number(value: Any, wanted: Type) -> bytes:
    if type(value) is not int and type(value) is not float:
        value = _plain(value, wanted)
    if wanted.kind in "fg":
        return _floating(value, wanted)
    if isinstance(value, float):
        raise TypeError(
            f"takes an integer, not {described(value)}. Divide with //, or convert it with int()."
        )
    bits, is_signed = 1 if wanted.kind == "b" else 8 * wanted.scalar_bytes, wanted.kind in "ic"
    least = -(1 << bits - 1) if is_signed else 0
    if not least <= value < least + (1 << bits):
        shown = value if value.bit_length() < 200 else "this number"
        raise ValueError(f"holds {least} to {least + (1 << bits) - 1}, so {shown} does not fit.")
    return bytes(value.to_bytes(wanted.scalar_bytes, "little", signed=is_signed))


def _plain(value: Any, wanted: Type) -> int | float:
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    is_scalar = not hasattr(value, "__len__")
    if kind != "m" and (isinstance(value, numbers.Integral) or (kind == "b" and is_scalar)):
        return int(value)
    if kind != "m" and isinstance(value, numbers.Real):
        return float(value)
    cure = " For an array's one element, pass its .item()." if hasattr(value, "shape") else ""
    number = "a number" if wanted.kind in "fg" else "an integer"
    raise TypeError(f"takes {number}, not {described(value)}.{'' if is_scalar else cure}")


def _floating(value: float, wanted: Type) -> bytes:
    try:
        if wanted.kind == "g":
            data = _FLOATS[4].pack(_rounded_to_bfloat(value))[2:]
        else:
            data = _FLOATS[wanted.scalar_bytes].pack(float(value))
    except OverflowError:
        raise ValueError(f"is a {wanted.dtype}, and this number is too large for one.") from None
    if value and not _read(data, wanted):
        raise ValueError(f"is a {wanted.dtype}, in which {value} would become 0.")
    return data


def _rounded_to_bfloat(value: float) -> float:
    if not value or not math.isfinite(value):
        return float(value)
    last_digit = max(math.frexp(value)[1], _BFLOAT_LEAST_EXPONENT) - _BFLOAT_DIGITS
    return math.ldexp(round(math.ldexp(value, -last_digit)), last_digit)


def _read(data: bytes, given: Type) -> object:
    if given.kind in "fg":
        whole = b"\0\0" + data if given.kind == "g" else data
        return _FLOATS[len(whole)].unpack(whole)[0]
    number = int.from_bytes(data, "little", signed=given.kind in "ic")
    return bool(number) if given.kind == "b" else number


def _struct(value: Any, wanted: Type) -> bytes:
    dtype: Any = getattr(value, "dtype", None)
    if getattr(dtype, "kind", "") != "V" or value.shape != () or dtype.hasobject:
        raise TypeError(
            f"is a struct of {wanted.size} bytes. It takes a dict of its fields, or an element of "
            f"a structured array, not {described(value)}."
        )
    layouts.check_dtype(dtype, wanted)
    if not dtype.isnative:
        raise TypeError("takes numbers in this machine's byte order.")
    return bytes(value.tobytes())


def flattened(value: Any) -> object:
    """Nested lists, or an array of several axes, as one list."""
    value = value.tolist() if getattr(value, "ndim", 0) > 1 else value
    while isinstance(value, list | tuple) and any(isinstance(v, list | tuple) for v in value):
        value = [
            each for row in value for each in (row if isinstance(row, list | tuple) else [row])
        ]
    return value
