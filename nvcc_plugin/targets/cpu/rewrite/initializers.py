"""Settles the initializers and default arguments that `__CUDA_ARCH__` changes.

The joined text has room for only one of each. One that runs on a single side gets that side's
text. One that runs on the side of whoever uses it is refused.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import Declaration, function_name
from nvcc_plugin.source.cpp.declarators import (
    declared_names,
    outside_templates,
    split_at_commas,
    without_initializer,
)
from nvcc_plugin.source.cpp.functions import Function, Space, relaxed_space
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.variables import MEMORY_SPACES

_REASON = (
    "on the CPU target, __CUDA_ARCH__ cannot change a member's initializer or a default argument. "
    "Call a __host__ __device__ function there, with the #if inside its body"
)
_NOT_A_VARIABLE = {"using", "typedef", "enum", "friend", "static_assert", "concept", "namespace"}


class _Initializer(NamedTuple):
    code: Code
    span: range
    """If there is none, it is empty, and where one would stand."""
    side: Space

    @property
    def words(self) -> list[str]:
        return self.code.words[self.span.start : self.span.stop]


def settle_initializers(host: Code, device: Code, constants: set[str]) -> tuple[Code, Code, str]:
    """Also gives text that fails the build at each refusal. `constants` have differing values."""
    on_host, refusals, is_edited = _initializers(host), "", False
    for key, own in _initializers(device).items():
        if not (other := on_host.get(key)):
            continue
        side = own.side if own.side == other.side else "both"
        if side == "both" and (own.words != other.words or constants.intersection(own.words)):
            place = device.location(own.span.start - (not own.span))
            refusals += f'{place.marker}static_assert(false, "{_REASON}");\n'
        elif own.words != other.words:
            _give_to_both(*((other, own) if side == "host" else (own, other)))
            is_edited = True
    if is_edited:
        return Code(host.render()), Code(device.render()), refusals
    return host, device, refusals


def _give_to_both(chosen: _Initializer, other: _Initializer) -> None:
    """The chosen one is written anew too, so that both texts break into lines alike."""
    code, span, _ = chosen
    text = code.location(span.start).marker + code.source(span) if span else ""
    for code, span, _ in (chosen, other):
        code.erase(span)
        code.insert_after(span.start - 1, text + code.location(span.start - 1).marker)


def _initializers(code: Code) -> dict[object, _Initializer]:
    outline = Outline(code)
    counts: Counter[object] = Counter()
    found: dict[object, _Initializer] = {}
    for declaration in outline.declarations:
        if declaration.parameters is None:
            named = _of_variables(code, declaration)
        else:
            function = outline.function_at(declaration.body.start) if declaration.body else None
            named = _of_function(code, declaration.head, declaration.parameters, function)
        for name, initializer in named:
            key = declaration.scope.path, name
            counts[key] += 1  # Overloads, and a template's specializations.
            found[key, counts[key]] = initializer
    return found


def _of_variables(code: Code, declaration: Declaration) -> Iterator[tuple[object, _Initializer]]:
    words = {code[index] for index in outside_templates(code, declaration.head)}
    is_field = declaration.scope.classes and "static" not in words
    is_constant = not is_field and words & {"const", "constexpr"}  # See constants.py.
    if declaration.members or is_constant or words & _NOT_A_VARIABLE:
        return
    side: Space = "both" if is_field else "device" if words & MEMORY_SPACES else "host"
    for name, part in declared_names(code, declaration.head):
        yield code[name], _Initializer(code, _value(code, part), side)


def _of_function(
    code: Code, head: range, parameters: int, function: Function | None
) -> Iterator[tuple[object, _Initializer]]:
    """Its default arguments, and a constructor's list of initializers."""
    words = {code[index] for index in outside_templates(code, head)}
    parts = split_at_commas(code, code.inside(parameters))
    types = tuple(code.spell(without_initializer(code, each)) for each in parts)
    name = code.spell(function_name(code, head, parameters))
    if "__device__" not in words or "__host__" in words:
        for number, part in enumerate(parts):
            yield (name, types, number), _Initializer(code, _value(code, part), "both")
    if function:
        rest = outside_templates(code, range(code.skip(parameters), head.stop))
        colon = next((index for index in rest if code[index] == ":"), head.stop)
        side = relaxed_space(code, function)
        yield (name, types), _Initializer(code, range(colon, head.stop), side)


def _value(code: Code, declarator: range) -> range:
    return range(without_initializer(code, declarator).stop, declarator.stop)
