"""Writes a call's request and reads its answer. native/calling.cpp is the other end.

A request is plain words, in the order in which the function's types take them. An answer is a
series of values, each with a letter for its kind. Errors continue a sentence about the parameter.
"""

import operator
import struct
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

from nvcc_plugin.errors import MissingToolError
from nvcc_plugin.kernels.arguments.scalars import described

_DTYPES = ("uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64")
_NUMBERED = {**dict(enumerate(_DTYPES)), 11: "bool", 15: "bfloat16"}


class Integer(NamedTuple):
    tag: str
    """I for signed, U for unsigned and B for bool."""
    bits: int


Kind = Any
"""An `Integer`, a name such as "Tensor", or a tuple such as ("list", kind)."""


class Thrown(NamedTuple):
    python_class: str
    text: str


@cache
def pytorch() -> Any:
    try:
        return import_module("torch")
    except ImportError:
        raise MissingToolError("This needs PyTorch. Install it: `pip install torch`.") from None


@cache
def _dtypes() -> dict[Any, int]:
    return {getattr(pytorch(), name): number for number, name in _NUMBERED.items()}


def dtype_number(dtype: object) -> int:
    if dtype not in _dtypes():
        raise TypeError(f"has {dtype}, which nvcc-plugin's PyTorch headers lack.")
    return _dtypes()[dtype]


def words(*values: int) -> bytes:
    return struct.pack(f"={len(values)}Q", *(each % 2**64 for each in values))


def packed(value: Any, kind: Kind, tensor: Callable[[Any], int], *, converts: bool) -> bytes:
    """It takes what pybind11 takes, which tries every overload before it `converts`."""
    torch, again = pytorch(), partial(packed, tensor=tensor, converts=converts)
    is_sequence = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    match kind:
        case "Tensor" if isinstance(value, torch.Tensor):
            return words(tensor(value))
        case Integer("B", _):
            if isinstance(value, bool) or (converts and hasattr(value, "__bool__")):
                return words(bool(value))
        case Integer(tag, bits) if hasattr(value, "__index__"):
            least = -(2 ** (bits - 1)) if tag == "I" else 0
            if not least <= (number := operator.index(value)) < least + 2**bits:
                raise TypeError(f"takes an integer of {bits} bits, and {number} does not fit.")
            return words(number)
        case "float" if isinstance(value, float) or (converts and hasattr(value, "__float__")):
            return struct.pack("=d", float(value))
        case "str" if isinstance(value, str | bytes):
            text = value.encode() if isinstance(value, str) else value
            return words(len(text)) + text
        case "ScalarType" if isinstance(value, torch.dtype):
            return words(dtype_number(value))
        case ("optional", item):
            return words(0) if value is None else words(1) + again(value, item)
        case ("list", item) if is_sequence:
            return b"".join([words(len(value)), *(again(each, item) for each in value)])
        case ("tuple", *items) if is_sequence and len(value) == len(items):
            return b"".join(map(again, value, items))
    raise TypeError(f"takes {spelled(kind)}, not {described(value)}.")


def spelled(kind: Kind) -> str:
    """As an operator's schema has it. A type that cannot pass is `unknown`."""
    match kind:
        case Integer(tag, _):
            return "bool" if tag == "B" else "int"
        case ("optional", item):
            return f"{spelled(item)}?"
        case ("list", item):
            return f"{spelled(item)}[]"
        case ("tuple", *items):
            return f"({', '.join(map(spelled, items))})"
    return "()" if kind == "None" else str(kind)


def unpacked(answer: bytes, tensor: Callable[..., object]) -> list[Any]:
    """`tensor` makes one from its letter, its number and the values that follow."""
    position = 0

    def value() -> Any:
        nonlocal position
        tag, start = chr(answer[position]), position + 1
        (word,) = struct.unpack_from({"f": "=d", "u": "=Q"}.get(tag, "=q"), answer, start)
        position = start + 8 + (word if tag == "s" else 0)
        match tag:
            case "s":
                return answer[start + 8 : position].decode(errors="replace")
            case "b":
                return bool(word)
            case "n" | ".":
                return None
            case "d":
                return getattr(pytorch(), _NUMBERED[word])
            case "I" | "U" | "B":
                return Integer(tag, word)
            case "[" | "(":
                items = [value() for _ in range(word)]
                return items if tag == "[" else tuple(items)
            case "*":
                return list(iter(value, None))
            case "!":
                return Thrown(value(), value())
            case "A" | "V" | "T":
                return tensor(tag, word, *(value() for _ in range({"A": 0, "V": 6, "T": 9}[tag])))
        return word

    values = []
    while position < len(answer):
        values.append(value())
    return values
