"""Converts one Python value for one C++ type, which may be a struct with arrays in its fields.

Each error's text continues a sentence about the parameter.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nvcc_plugin.kernels.arguments import layouts, scalars
from nvcc_plugin.kernels.arguments.arrays import Array, array_for
from nvcc_plugin.kernels.signature import POINTER_BYTES, Type
from nvcc_plugin.phrases import listed

NULL = bytes(POINTER_BYTES)


class Held(NamedTuple):
    """An array whose address on the device belongs among a value's bytes."""

    offset: int
    path: str
    """Empty for a pointer itself, and `.data` for a field."""
    type: Type
    array: Array


def converted(value: Any, wanted: Type, held: list[Held], path: str = "", start: int = 0) -> bytes:
    """The value's bytes. Its pointers are null in them, and their arrays are added to `held`."""
    if wanted.is_pointer and value is None:
        return NULL
    if not wanted.is_supported:
        raise TypeError(
            "has a type that cannot come from Python. Use a number, a plain struct, or a pointer "
            "to one of those."
        )
    if wanted.is_pointer:
        held.append(Held(start, path, wanted, array_for(value, wanted)))
        return NULL
    if wanted.kind == "s" and wanted.extents:
        return _structs(scalars.flattened(value), wanted, held, path, start)
    if wanted.kind == "s" and isinstance(value, Mapping):
        return _struct(value, wanted, held, path, start)
    return scalars.to_bytes(scalars.flattened(value) if wanted.extents else value, wanted)


def _structs(values: Any, wanted: Type, held: list[Held], path: str, start: int) -> bytes:
    if not hasattr(values, "__len__") or isinstance(values, Mapping) or len(values) != wanted.count:
        raise TypeError(f"takes a list of {wanted.count} structs, not {scalars.described(values)}.")
    one = replace(wanted, extents=())
    return b"".join(
        converted(value, one, held, f"{path}[{index}]", start + index * one.size)
        for index, value in enumerate(values)
    )


def _struct(
    values: Mapping[Any, Any], wanted: Type, held: list[Held], path: str, start: int
) -> bytes:
    if not layouts.is_fully_listed(wanted):
        raise TypeError(
            "cannot take a dict, since it has a union, a bit-field, or a field that is private, "
            "specially aligned or from a library. Pass an element of a structured array."
        )
    names = [each.name for each in wanted.fields]
    if unknown := [each for each in values if each not in names]:
        raise TypeError(f"has no field `{unknown[0]}`. It has {_quoted(names)}.")
    if missing := [each for each in names if each not in values]:
        raise TypeError(f"needs every field, and this dict lacks {_quoted(missing)}.")
    data = bytearray(wanted.size)
    for field in wanted.fields:
        place = f"{path}.{field.name}", start + field.offset
        try:
            data[field.offset : field.end] = converted(values[field.name], field.type, held, *place)
        except (TypeError, ValueError) as error:
            raise type(error)(f"has the field `{field.name}`, which {error}") from None
    return bytes(data)


def _quoted(names: list[str]) -> str:
    return listed([f"`{each}`" for each in names])
