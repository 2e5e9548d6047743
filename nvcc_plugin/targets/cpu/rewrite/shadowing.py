"""Finds where a parameter or a local variable hides another thing of its name."""

from collections.abc import Callable, Iterator, Sequence

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import (
    BEFORE_EXPRESSION,
    MODIFIERS,
    TYPE_WORDS,
    outside_templates,
)

BEFORE_CONDITION = ("if", "constexpr", "for", "while", "switch")


def not_hidden(
    code: Code, mentions: Sequence[int], hides: Callable[[int], bool] = lambda _: True
) -> Iterator[int]:
    """`mentions` are of one name, in order. `hides` says which of its declarations count."""
    hidden_until = 0
    for index in mentions:
        if _is_declared(code, index) and hides(index):
            hidden_until = max(hidden_until, _scope_end(code, index))
        if index >= hidden_until or code[index - 1] in ("::", ".", "->"):
            yield index


def _is_declared(code: Code, name: int) -> bool:
    before = name - 1
    while code[before] in ("*", "&", "...") or (code[before] in MODIFIERS and before == name - 1):
        before -= 1
    is_initialized = code[name + 1] == "=" != code[name + 2]
    if code[before] == "(":  # As in `int (&row)[8] = rows[0]`.
        return before < name - 1 and code[name + 2] == "[" and _ends_type(code, before - 1)
    if code[before] in (",", "["):
        return is_initialized
    if not _ends_type(code, before):
        return code[name - 1] in MODIFIERS
    if code[name - 1] not in ("*", "&") or code[before] in TYPE_WORDS or is_initialized:
        return True
    # `a & name` is a declaration only among parameters, or before a range.
    opening = code.enclosing(name)
    if code[opening - 1] in BEFORE_CONDITION:
        return code[opening - 1] == "for" and code[name + 1] == ":"
    is_listed = code[opening] == "(" and code[name + 1] in (",", ")")
    return is_listed and code[code.skip(opening)] in ("{", "const", "noexcept", "mutable", "->")


def _ends_type(code: Code, index: int) -> bool:
    if code[index] == ">":
        return index in code.angles
    return code.is_name(index) and code[index] not in BEFORE_EXPRESSION


def _scope_end(code: Code, name: int) -> int:
    opening = code.enclosing(name)
    if code[name - 1] in ("*", "&") and code[name - 2] == "(":
        opening = code.enclosing(opening)
    if code[opening] in ("(", "["):
        start = code.skip(opening)
    elif (close := _end_of_template_head(code, name)) is not None:
        start = close + 1
    else:
        return code.skip(opening) if opening >= 0 else len(code)
    for index in outside_templates(code, range(start, len(code))):
        if code[index] in ("{", ";", ")", "}"):
            return code.skip(index)
    return len(code)


def _end_of_template_head(code: Code, index: int) -> int | None:
    for each in outside_templates(code, range(index, len(code))):
        if code[each] in ("{", ";", ")", "}"):
            break
        if code[each] == ">" and code[code.angles.get(each, 0) - 1] == "template":
            return each
    return None
