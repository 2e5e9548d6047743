"""A struct's layout as a NumPy dtype, and whether a given dtype agrees with it."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from nvcc_plugin.kernels.signature import Field, Type

_ADDRESSES = ("uint64", "int64")
_ELEMENTS_COMPARED = 2
"""Of an array of structs. The second shows the step, and so where all the others lie."""


class _Stretch(NamedTuple):
    """Scalars of one dtype that follow each other."""

    path: str
    offset: int
    end: int
    step: int
    dtypes: tuple[str, ...]
    """The usual one, and then any other that means the same."""


def structs_in(types: Iterable[Type]) -> dict[str, Type]:
    found: dict[str, Type] = {}
    for each in types:
        found |= structs_in(field.type for field in each.fields)
        if each.fields:
            found[each.struct_name] = each
    return found


def dtype_of(struct: Type) -> Any:
    import numpy

    fields = _placed_fields(struct)
    layout = {
        "names": [each.name for each in fields],
        "formats": [_format(each.type) for each in fields],
        "offsets": [each.offset for each in fields],
        "itemsize": struct.scalar_bytes,
    }
    return numpy.dtype(layout)  # type: ignore[call-overload]


def where_dtype_is(struct: Type) -> str:
    if not struct.fields:
        return "With align=True, NumPy pads a dtype as C++ does."
    return f'The module\'s .dtypes["{struct.struct_name}"] is the right dtype.'


@lru_cache(maxsize=64)
def check_dtype(given: Any, struct: Type) -> None:
    """Raises a `TypeError`, whose text continues a sentence about the parameter."""
    if problem := _disagreement(given, struct):
        raise TypeError(f"takes {struct.struct_name}, {problem}. {where_dtype_is(struct)}")


def is_fully_listed(struct: Type) -> bool:
    """Whether its fields leave only padding, and so no room for private ones or bit-fields."""
    end = 0
    for field in struct.fields:
        alignment = field.end - field.offset if field.type.is_pointer else field.type.alignment
        if field.end == field.offset or not 0 <= field.offset - end < alignment:
            return False
        end = field.end
    return bool(end) and struct.scalar_bytes - end < struct.alignment


def _disagreement(given: Any, struct: Type) -> str | None:
    found = sorted(_given_stretches(given, "", 0), key=lambda each: each.offset)
    offsets = {each.path: each.offset for each in found}
    for wanted in _wanted_stretches(struct, "", 0):
        whose = f"whose `{wanted.path[1:]}` is {wanted.dtypes[0]} at byte {wanted.offset}"
        if (offset := offsets.get(wanted.path, wanted.offset)) != wanted.offset:
            return f"{whose}, and this dtype has it at byte {offset}"
        reached = wanted.offset
        for each in found:
            if each.offset <= reached < min(each.end, wanted.end):
                is_same = each.dtypes[0] in wanted.dtypes
                if each.dtypes[0] and not (is_same and (reached - each.offset) % each.step == 0):
                    there = f"`{each.path[1:]}`, which is {each.dtypes[0]} at byte {each.offset}"
                    return f"{whose}, and there this dtype has {there}"
                reached = each.end
        if reached < wanted.end:
            return f"{whose}, and this dtype has no field at byte {reached}"
    if given.itemsize != struct.scalar_bytes:
        return f"which has {struct.scalar_bytes} bytes, and this dtype has {given.itemsize}"
    return None


def _placed_fields(struct: Type) -> list[Field]:
    return [each for each in struct.fields if each.end > each.offset]


def _format(type_: Type) -> Any:
    if type_.is_pointer:
        return _ADDRESSES[0]
    element = dtype_of(type_) if type_.fields else _meanings(type_)[0]
    return element if not type_.extents else (element, type_.extents)


def _meanings(type_: Type) -> tuple[str, ...]:
    if type_.is_pointer:
        return _ADDRESSES
    if type_.kind == "s" or not type_.is_supported:
        return (f"V{type_.scalar_bytes}",)
    if type_.kind == "g":
        return ("uint16", "bfloat16")  # NumPy has none of its own.
    if type_.kind in "bc":
        return (type_.dtype, "uint8")
    if type_.is_enum:  # Its sign is the compiler's choice.
        return (type_.dtype, *(f"{stem}{8 * type_.scalar_bytes}" for stem in ("int", "uint")))
    return (type_.dtype,)


def _elements(path: str, start: int, size: int, count: int) -> Iterator[tuple[str, int]]:
    for index in range(min(count, _ELEMENTS_COMPARED)):
        yield f"{path}[{index}]" if count > 1 else path, start + index * size


def _wanted_stretches(struct: Type, path: str, start: int) -> Iterator[_Stretch]:
    """A union's members are left out, since a dtype may hold any one of them."""
    fields = _placed_fields(struct)
    pairs = itertools.combinations(fields, 2)
    shared = {each.name for a, b in pairs if b.offset < a.end for each in (a, b)}
    for field in fields:
        name, offset, type_ = f"{path}.{field.name}", start + field.offset, field.type
        if field.name in shared:
            continue
        if type_.kind == "s" and not type_.is_pointer:
            for element in _elements(name, offset, type_.scalar_bytes, type_.count):
                yield from _wanted_stretches(type_, *element)
        elif type_.is_pointer or type_.is_supported:
            yield _Stretch(name, offset, start + field.end, 0, _meanings(type_))


def _given_stretches(dtype: Any, path: str, start: int) -> Iterator[_Stretch]:
    """Raw bytes have an empty name, and agree with anything."""
    element, end = dtype.base, start + dtype.itemsize
    if element.names is not None:
        count = math.prod(dtype.shape)
        for inner_path, inner_start in _elements(path, start, element.itemsize, count):
            for name in element.names:
                inner, offset = element.fields[name][:2]
                yield from _given_stretches(inner, f"{inner_path}.{name}", inner_start + offset)
        if count > _ELEMENTS_COMPARED:
            yield _Stretch(
                f"{path}[…]", start + _ELEMENTS_COMPARED * element.itemsize, end, 1, ("",)
            )
        return
    step = element.itemsize // 2 if element.kind == "c" else element.itemsize
    name = f"float{8 * step}" if element.kind == "c" else element.name
    name = "" if name.startswith(("void", "bytes")) else name
    yield _Stretch(path, start, end, step, (name if element.isnative else f"byte-swapped {name}",))
