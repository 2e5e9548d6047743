"""Reads what the source says at the line of a finding."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nvcc_plugin.results.place import Place, source_lines
from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.statements import Statement, try_parse_block

_OPERATORS = frozenset("+-*/%&|^<>")
_ENDS_OPERAND = (")", "]")


@dataclass(frozen=True)
class Subscript:
    array: str
    is_row: bool
    is_write: bool
    is_meant: bool
    """An address past a row or an array is only computed, or rows are used as one long one."""


def extents_of(array_type: str) -> list[int]:
    return [int(each) for each in re.findall(r"\[(\d+)\]", array_type)]


def subscript_at(place: Place, column: int, axes: int) -> Subscript | None:
    """The one with this many axes left that closes nearest the column, which macros shift."""
    code = Code(place.text)
    closers = [
        (index, brackets)
        for brackets in _subscripts(code)
        for index in brackets[: len(brackets) - axes + 1][-1:]
    ]
    if not closers:
        return None

    def distance(closer: tuple[int, list[int]]) -> int:
        """g++ gives the closing bracket, and Clang the array's name."""
        ends = code.tokens[code.skip(closer[0]) - 1].end, code.tokens[closer[1][0] - 1].start + 1
        return min(abs(each - column) for each in ends)

    index, brackets = min(closers, key=distance)
    name, end = brackets[0] - 1, code.skip(brackets[-1])
    start = name
    while code[start - 1] in (".", "->"):
        start -= 2
    is_binary = code.is_name(start - 2) or code[start - 2] in (*_ENDS_OPERAND, "&")
    is_address = code[start - 1] == "&" and not (is_binary and code[start - 2] != ")")
    earlier = [code.spell(code.inside(each)) for each in brackets if each < index]
    is_flattened = earlier[-1:] == ["0"]
    return Subscript(code[name], bool(earlier), is_assigned(code, end), is_address or is_flattened)


def _subscripts(code: Code) -> Iterator[list[int]]:
    """The opening brackets of each `name[i][j]`."""
    for first in code.find_all("["):
        if code.is_name(first - 1):
            brackets = [first]
            while code[code.skip(brackets[-1])] == "[":
                brackets.append(code.skip(brackets[-1]))
            yield brackets


def is_assigned(code: Code, after: int) -> bool:
    while code[after] == ".":
        after += 2
    operator = ""
    while code[after] in _OPERATORS:
        operator, after = operator + code[after], after + 1
    is_assignment = code[after] == "=" != code[after + 1] and operator not in ("<", ">")
    return is_assignment or operator in ("++", "--")


@dataclass(frozen=True)
class Loop:
    place: Place
    is_counted: bool
    """Whether its end depends on a counter, and on nothing that another thread could change."""


def loop_around(place: Place, folder: Path) -> Loop | None:
    """The innermost."""
    code, _, body = function_at(place, folder)
    loops = [each for each in body if each.kind == "loop" and holds(code, each.span, place)]
    if not loops:
        return None
    line = code.location(loops[-1].span.start).line
    return Loop(Place.at(place.file, line, folder), _is_counted(code, loops[-1]))


def may_be_tail_call(place: Place, folder: Path) -> bool:
    """Whether nvcc may turn the function's calls of itself on this line into a loop."""
    code, name, body = function_at(place, folder)
    calls = [
        each.span
        for each in body
        if each.kind == "simple" and holds(code, each.span, place) and code.has(each.span, name)
    ]
    end = body[0].span.stop if body else 0
    return bool(calls) and all(
        (code[span.start] == "return" and len(code.find_in(span, name)) == 1)
        or (code[span.start] == name and set(code.words[span.stop : end]) == {"}"})
        for span in calls
    )


def is_given_value(constant: str, launch: Place, folder: Path) -> bool:
    """Whether the source initialises the variable, or would copy to it on some path."""
    code = code_at(launch, folder)
    uses = code.find_all(constant)
    if not uses or code[after_element(code, uses[0])] in ("=", "{"):
        return True
    return any("Symbol" in code[code.enclosing(each) - 1] for each in uses)


def is_set_before_barrier(name: str, place: Place, folder: Path) -> bool:
    """Whether a barrier lies between an assignment to it and this line, as if it were shared."""
    code, _, body = function_at(place, folder)
    span = body[0].span if body else range(0)
    stores = [
        each for each in code.find_in(span, name) if is_assigned(code, after_element(code, each))
    ]
    barriers = code.find_in(range(min(stores, default=span.stop), span.stop), "__syncthreads")
    return any(code.location(each).line < place.line for each in barriers)


def code_at(place: Place, folder: Path) -> Code:
    """The whole file."""
    return Code("\n".join(source_lines(folder / place.file)))


def after_element(code: Code, name: int) -> int:
    """The end of `name[i].x`."""
    end = name + 1
    while code[end] in ("[", "."):
        end = code.skip(end) if code[end] == "[" else end + 2
    return end


def function_at(place: Place, folder: Path) -> tuple[Code, str, list[Statement]]:
    """The file, and the function's name and statements, outermost first."""
    code = code_at(place, folder)
    for function in Outline(code).functions:
        if holds(code, function.body, place) and (body := try_parse_block(code, function.body[0])):
            return code, code[function.parameters - 1], list(body.walk())
    return code, "", []


def holds(code: Code, span: range, place: Place) -> bool:
    return code.location(span.start).line <= place.line <= code.location(span[-1]).line


def _is_counted(code: Code, loop: Statement) -> bool:
    if not loop.conditions or code.has(loop.span, "break", "return", "goto"):
        return False
    head = code.inside(loop.conditions[0])
    semicolons = [index for index in code.outermost(head) if code[index] == ";"]
    test = range(semicolons[0] + 1, semicolons[1]) if len(semicolons) == 2 else head
    if not code.has(test, "<", ">") or code.has(test, "[", "(", "->") or code[test.start] == "*":
        return False
    body = loop.parts[0].span
    names = {code[index] for index in test if code.is_name(index)}
    is_loaded = any(
        code[index] in names and code[index + 1] == "=" != code[index + 2] for index in body
    )
    return not is_loaded and code.has(body, "[", "->", "*")
