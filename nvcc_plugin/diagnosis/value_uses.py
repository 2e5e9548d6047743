"""Reads what a kernel does with a value that came from unwritten memory."""

import re
from collections.abc import Collection
from pathlib import Path

from nvcc_plugin.diagnosis.lines import after_element, function_at, holds, is_assigned
from nvcc_plugin.results.place import Place
from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import split_at_commas

_MAY_DROP = ("?", "&", "<", ">", "=", "!", "min")


def is_masked(place: Place, folder: Path, masks: Collection[str]) -> bool:
    """Whether what is read here is then multiplied by a truth value, or chosen by one.

    That drops a value with no branch, and with no comparison nearby. `masks` are arrays of them.
    """
    code, _, body = function_at(place, folder)
    statements = [each.span for each in body if each.kind == "simple"]
    truths = set(masks) | {
        code[min(index - 1, code.partners.get(index - 1, index) - 1)]
        for span in statements
        for index in code.find_in(span, "=")[:1]
        if code.is_name(index - 1) or code[index - 1] == "]"
        if code[span.start + (code[span.start] == "const")] == "bool"
        or _compares(code, split_at_commas(code, range(index + 1, span.stop))[0])
        or (code[index + 1] in masks and code[after_element(code, index + 1)] in ";,")
    }
    reading = [span for span in statements if holds(code, span, place)]
    values = {code[i - 1] for span in reading for i in code.find_in(span, "=")[:1]} - {"]", "+"}
    later = [
        span
        for span in statements
        if reading and span.start > reading[-1].start and code.has(span, *values)
    ]
    return any(
        {"*", "&"} & {code[index - 1], code[after_element(code, index)]}
        or (code[index + 1] == "?" and span in later)
        for span in (*reading, *later)
        for index in span
        if code[index] in truths
    )


def is_index(array: str | None, read: Place, access: Place, folder: Path) -> bool:
    """Whether the element that is read at one line is surely in a subscript at the other."""
    code, _, body = function_at(read, folder)
    if not array or not body or access.file != read.file:
        return False
    names = [code[each] for each in _holders(code, body[0].span, array, read)]
    names += [array] * (read.line == access.line)
    subscripts = map(code.inside, code.find_in(_sure_part(code, body[0].span, access), "["))
    return any(code.has(each, *names) and not code.has(each, *_MAY_DROP) for each in subscripts)


def is_only_chosen(array: str | None, read: Place, folder: Path) -> bool:
    """Whether the element that is read here goes into a variable that is only used after a `?`."""
    code, _, body = function_at(read, folder)
    holders = _holders(code, body[0].span, array, read) if array and body else []
    statements = [each.span for each in body if each.kind == "simple"]
    choices = [range(mark, span.stop) for span in statements for mark in code.find_in(span, "?")]
    return bool(holders) and all(
        use == holder or any(use in each for each in choices)
        for holder in holders
        for use in code.find_in(body[0].span, code[holder])
    )


def _holders(code: Code, body: range, array: str, read: Place) -> list[int]:
    """The variables that get an element of it on this line, and no other value."""
    return [
        use - 2
        for use in code.find_in(body, array)
        if code.location(use).line == read.line and code[use + 1] == "["
        if code[use - 1] == "=" and code.is_name(use - 2) and code[after_element(code, use)] in ";,"
        if sum(is_assigned(code, each + 1) for each in code.find_in(body, code[use - 2])) == 1
    ]


def _sure_part(code: Code, body: range, place: Place) -> range:
    """What runs of a line if any of it does."""
    line = [each for each in body if code.location(each).line == place.line]
    ends = [code.skip(each + 1) for each in line if code[each] in ("if", "while", "for")]
    ends += [e for e in line if code[e] in ("?", ";") or code[e] + code[e + 1] in ("&&", "||")]
    return range(line[0], min([line[-1], *ends])) if line else range(0)


def _compares(code: Code, expression: range) -> bool:
    """Whether it is a comparison, or chooses between 0 and 1 by one."""
    if code[expression.start] == "(" and code[code.skip(expression.start)] == ";":
        expression = code.inside(expression.start)
    words = "".join(code[index] for index in code.outermost(expression))
    if "?" in words:
        return bool(re.search(r"\?[01][.0f]*:[01][.0f]*;?$", words))
    return bool(re.search(r"(?<![<>-])[<>](?![<>(])|[=!]=", words))
