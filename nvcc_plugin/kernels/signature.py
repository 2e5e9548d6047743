"""The types that the compiler described through native/nvcc_plugin_module.h."""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

POINTER_BYTES = 8

_MAGIC_NUMBER = b"nvcc-plugin type"
_HEAD = struct.Struct("=2Q")
_NODE = struct.Struct("=16Q128s128s")
_STEMS = {"i": "int", "c": "int", "u": "uint", "f": "float", "g": "bfloat"}


@dataclass(frozen=True)
class Type:
    """A value is `extents` of scalars. For a pointer, the rest is about what it points to."""

    kind: str
    """NumPy's b, i, u or f; c for `char`, g for bfloat16, s for a struct, v for void, or ?."""
    scalar_bytes: int
    alignment: int
    is_pointer: bool
    is_const: bool
    extents: tuple[int, ...]
    is_enum: bool = False
    struct_name: str = ""
    fields: tuple["Field", ...] = ()
    """A struct's public ones, by offset, as far as the user's source declares them."""

    @cached_property
    def count(self) -> int:
        return math.prod(self.extents)

    @cached_property
    def size(self) -> int:
        return self.scalar_bytes * self.count

    @cached_property
    def dtype(self) -> str:
        """The name of its scalars' dtype, as NumPy gives it."""
        if self.kind == "b":
            return "bool"
        return f"{_STEMS.get(self.kind, 'void')}{8 * self.scalar_bytes}"

    @cached_property
    def array_dtypes(self) -> frozenset[str]:
        """Those of the arrays that hold it. A struct or a `char` may come as plain bytes."""
        others = {"c": ["uint8", "bytes8"], "s": ["uint8"]}.get(self.kind, [])
        if self.kind == "f" and self.extents[-1:] == (2,):
            others = [f"complex{16 * self.scalar_bytes}"]
        return frozenset([self.dtype, *others])

    @property
    def is_supported(self) -> bool:
        return self.kind != "?" and (self.kind in "sv" or self.scalar_bytes <= 8)


class Field(NamedTuple):
    name: str
    offset: int
    type: Type

    @property
    def end(self) -> int:
        return self.offset + (POINTER_BYTES if self.type.is_pointer else self.type.size)


class Parameter(NamedTuple):
    name: str
    text: str
    type: Type


def read_types(built: bytes) -> dict[int, list[Type]]:
    """For each entry's number: a variable's type, or a function's result and its parameters."""
    types = {}
    for found in re.finditer(_MAGIC_NUMBER, built):
        number, count = _HEAD.unpack_from(built, found.end())
        start = found.end() + _HEAD.size
        nodes = _NODE.iter_unpack(built[start : start + count * _NODE.size])
        types[number] = [_field(each, nodes).type for each in nodes]
    return types


def _field(node: tuple[Any, ...], following: Iterator[tuple[Any, ...]]) -> Field:
    kind, scalar_bytes, alignment, is_pointer, is_const, *extents = node[:-5]
    is_enum, offset, field_count = node[-5:-2]
    name, struct_name = (each.rstrip(b"\0").decode(errors="replace") for each in node[-2:])
    fields = [_field(next(following), following) for _ in range(field_count)]
    fields.sort(key=lambda each: each.offset)
    scalars = (chr(kind), scalar_bytes, alignment, bool(is_pointer), bool(is_const))
    rest = (tuple(filter(None, extents)), bool(is_enum), struct_name, tuple(fields))
    return Field(name, offset, Type(*scalars, *rest))
