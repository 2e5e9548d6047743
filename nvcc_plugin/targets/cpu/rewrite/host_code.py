"""Keeps host code from reaching __device__ and __constant__ variables by their names.

Under nvcc such a name means a copy on the host, which no kernel sees. The calls that take a
symbol find the variable behind it.
"""

from collections.abc import Iterator, Sequence

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import TYPE_OPERATORS, qualified_start
from nvcc_plugin.source.cpp.functions import is_constexpr
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.variables import DeviceVariable
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.lookup import Lookup

_NOT_AT_RUN_TIME = {*TYPE_OPERATORS, "sizeof", "alignof", "__alignof__", "noexcept", "typeid"}
_NOT_AT_RUN_TIME |= {"constexpr", "constinit", "static_assert", "goto"}
_BEGINS_TYPE = {"struct", "class", "union", "enum", "decltype"}
_BEFORE_STATEMENT = (";", "{", "}", ")", "else")


def hide_symbols(code: Code, outline: Outline, variables: Sequence[DeviceVariable]) -> None:
    for name, _ in uses_on_host(code, outline, variables):
        code.insert_before(name.start, f"{ENGINE}as_the_host_sees(")
        code.insert_after(name[-1], ")")


def uses_on_host(
    code: Code, outline: Outline, variables: Sequence[DeviceVariable]
) -> Iterator[tuple[range, DeviceVariable]]:
    """Each name, with its qualifiers, that a host function evaluates as it runs."""
    lookup = Lookup(code, outline, variables)
    uses = [
        (index, function)
        for index in lookup.mentions
        if (function := outline.function_at(index)) and function.space == "host"
    ]
    own = {(function, code[index]) for index, function in uses if _may_be_declared(code, index)}
    for index, function in uses:
        start = qualified_start(code, index)
        is_host = index in function.body and not outline.device_function_at(index)
        if not is_host or (start == index and (function, code[index]) in own):
            continue
        variable = lookup.meant_at(index, function)
        if variable is None or variable.kind == "managed" or variable.is_const:
            continue
        if not is_constexpr(code, function.head) and _is_evaluated(code, start, index):
            yield range(start, index + 1), variable


def _may_be_declared(code: Code, index: int) -> bool:
    before = index - 1
    while code[before] in ("*", "&"):
        before -= 1
    if code[before] in (",", "["):
        return callee_at(code, index) in ("", "for", "if")
    if code[before] == "(" and before < index - 1:
        return code[index + 1] == ")" and code[index + 2] in ("[", "(")
    if code[before] in ("}", ")"):
        opening = code.partners.get(before, before)
        return bool(_BEGINS_TYPE & {code[opening - 1], code[opening - 2]})
    return code[before] == ">" or (code.is_name(before) and code[before] not in ("return", "else"))


def _is_evaluated(code: Code, start: int, name: int) -> bool:
    """Nor is it handed straight to a call that takes a symbol."""
    after = code[name + 1]
    is_label = after == ":" and code[start - 1] in _BEFORE_STATEMENT
    if after in ("::", "(") or is_label or "Symbol" in callee_at(code, name):
        return False
    index = start - 1
    while code[index] not in ("", ";", "}") and (code[index] != "{" or code[index - 1] == "="):
        is_open = code[index + 1] != "(" or code.skip(index + 1) > name
        if code[index] in _NOT_AT_RUN_TIME and is_open:
            return False
        if code[index] == "<" and code.angles.get(index, 0) > name and not _is_launch(code, index):
            return False
        index = min(index, code.partners.get(index, index)) - 1
    return True


def _is_launch(code: Code, angle: int) -> bool:
    return "<" in (code[angle - 1], code[angle + 1])


def callee_at(code: Code, index: int) -> str:
    """What stands before the innermost parenthesis around `index` in its statement."""
    index = code.enclosing(index)
    while code[index] == "[":
        index = code.enclosing(index)
    if code[index] != "(":
        return ""
    return ">>>" if code.words[index - 3 : index] == [">"] * 3 else code[index - 1]
