"""Finds the variables that live on the device."""

from collections.abc import Iterator
from dataclasses import dataclass

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import Scope, qualifiers_of
from nvcc_plugin.source.cpp.declarators import (
    BEFORE_EXPRESSION,
    MODIFIERS,
    TYPE_WORDS,
    declared_names,
    outside_templates,
    parameter_list,
    split_at_commas,
    without_initializer,
)
from nvcc_plugin.source.cpp.outline import Outline

MEMORY_SPACES = {"__device__", "__constant__", "__managed__"}
_NEVER_ON_VARIABLE = {"__shared__", "__host__", "__global__", "operator", "typedef", "friend"}


@dataclass(frozen=True)
class DeviceVariable:
    name: int
    path: tuple[str, ...]
    """Its namespaces."""
    kind: str
    is_const: bool
    may_be_function: bool
    """In `__device__ int x(N);`, only the compiler knows whether N is a type."""


def global_variables(code: Code, outline: Outline) -> Iterator[tuple[range, DeviceVariable]]:
    """Those that host code can name, apart from templates, each after its statement."""
    for each in outline.declarations:
        if not each.body and not each.scope.classes and code[each.head.start] != "template":
            for variable in variables_in(code, each.head, each.scope):
                yield each.head, variable


def variables_in(code: Code, statement: range, scope: Scope | None) -> Iterator[DeviceVariable]:
    """`scope` is None in a function."""
    words = [code[index] for index in outside_templates(code, statement)]
    if _NEVER_ON_VARIABLE & set(words) or (scope and not MEMORY_SPACES & set(words)):
        return
    kind, is_const = _kind(words), bool({"const", "constexpr"} & set(words))
    for name, part in declared_names(code, statement):
        has_initializer = without_initializer(code, part) != part
        parenthesis = parameter_list(code, part)
        if parenthesis is not None and _has_parameters(code, parenthesis):
            continue
        if "extern" in words and not has_initializer and parenthesis is None:
            continue
        is_doubtful = parenthesis is not None and kind == "device"
        if not is_doubtful or "extern" not in words:
            path = (scope.path if scope else ()) + qualifiers_of(code, name)
            yield DeviceVariable(name, path, kind, is_const, is_doubtful)


def _has_parameters(code: Code, parenthesis: int) -> bool:
    """Whether this surely opens a function's parameters, and no variable's initializer."""
    first = next(iter(split_at_commas(code, code.inside(parenthesis))), None)
    if first is None or code[code.skip(parenthesis)] not in (";", ","):
        return True
    is_cast = code[first.start + 1] in ("(", "{")
    is_named = code.is_name(first.start) and code.is_name(first.start + 1)
    begins_with_type = code[first.start] in TYPE_WORDS | MODIFIERS and not is_cast
    return begins_with_type or (is_named and code[first.start] not in BEFORE_EXPRESSION)


def _kind(words: list[str]) -> str:
    return next((each for each in ("managed", "constant") if f"__{each}__" in words), "device")
