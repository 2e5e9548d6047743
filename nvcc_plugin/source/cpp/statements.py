"""Parses a function's body into statements. What is inside an expression stays unread."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import after_attributes

Kind = Literal["block", "if", "switch", "loop", "try", "label", "labelled", "empty", "simple"]

_DEEPEST_NESTING = 200
_NOT_A_START = ("else", "catch", ")", "]", "}", "")


@dataclass
class Statement:
    """An "if" has a part for each arm of its `else if` chain.

    In a block a "label" stands by itself. Elsewhere it is a part of a "labelled" statement.
    """

    kind: Kind
    span: range
    parts: list["Statement"] = field(default_factory=list)
    conditions: list[int] = field(default_factory=list)
    """The opening parenthesis of a "switch", or of each test of an "if"."""

    def walk(self) -> Iterator["Statement"]:
        waiting = [self]
        while waiting:
            yield (statement := waiting.pop())
            waiting += reversed(statement.parts)


class _Unreadable(Exception):
    def __init__(self, index: int, problem: str = "cannot find the end of") -> None:
        self.index, self.problem = index, problem


def parse_block(code: Code, brace: int) -> Statement | None:
    """None if it cannot be read. The build then fails, after the compiler's own complaints."""
    try:
        return _Parser(code).statement(brace, 0)
    except _Unreadable as error:
        line = code.location(min(error.index, len(code) - 1)).line
        reason = f"the CPU target {error.problem} the statement on line {line}"
        code.insert_after(code.skip(brace) - 1, f' static_assert(false, "{reason}");')
        return None


def try_parse_block(code: Code, brace: int) -> Statement | None:
    """The same for a rule that the program can do without, so the build does not fail."""
    try:
        return _Parser(code).statement(brace, 0)
    except _Unreadable:
        return None


class _Parser:
    def __init__(self, code: Code) -> None:
        self._code = code

    def statement(self, start: int, depth: int) -> Statement:
        code = self._code
        if depth > _DEEPEST_NESTING:
            raise _Unreadable(start, "cannot follow nesting as deep as that of")
        first = after_attributes(code, start)
        word = code[first]
        self._expect(word not in _NOT_A_START, start)
        if word == "{":
            parts, index = [], first + 1
            while index < code.skip(first) - 1:
                parts.append(self.statement(index, depth + 1))
                index = parts[-1].span.stop
            return Statement("block", range(start, code.skip(first)), parts)
        if word == "if":
            return self._chain(start, first, depth)
        if word in ("for", "while", "switch"):
            self._expect(code[first + 1] == "(", start)
            body = self._substatement(code.skip(first + 1), depth)
            kind: Kind = "switch" if word == "switch" else "loop"
            return Statement(kind, range(start, body.span.stop), [body], [first + 1])
        if word == "do":
            body = self._substatement(first + 1, depth)
            self._expect(code[body.span.stop] == "while", start)
            return Statement("loop", range(start, self._after_semicolon(body.span.stop)), [body])
        if word == "try":
            parts = [self.statement(first + 1, depth + 1)]
            while code[parts[-1].span.stop] == "catch":
                parts.append(self.statement(code.skip(parts[-1].span.stop + 1), depth + 1))
            return Statement("try", range(start, parts[-1].span.stop), parts)
        if word == "case" or (code.is_name(first) and code[first + 1] == ":"):
            return Statement("label", range(start, self._after_label(first)))
        kind = "empty" if word == ";" else "simple"
        return Statement(kind, range(start, self._after_semicolon(first)))

    def _chain(self, start: int, keyword: int, depth: int) -> Statement:
        code = self._code
        arms, conditions = [], []
        while True:
            condition = keyword + 1 + (code[keyword + 1] == "constexpr")
            self._expect(code[condition] == "(", start)
            conditions.append(condition)
            arms.append(self._substatement(code.skip(condition), depth))
            if code[arms[-1].span.stop] != "else":
                break
            keyword = after_attributes(code, arms[-1].span.stop + 1)
            if code[keyword] != "if":
                arms.append(self._substatement(arms[-1].span.stop + 1, depth))
                break
        return Statement("if", range(start, arms[-1].span.stop), arms, conditions)

    def _substatement(self, start: int, depth: int) -> Statement:
        """`[[likely]]` is left out, since it belongs to the branch and braces go after it."""
        code = self._code
        if code[start] == "[" and code[start + 2] in ("likely", "unlikely"):
            start = code.skip(start)
        parts = [self.statement(start, depth + 1)]
        while parts[-1].kind == "label":
            parts.append(self.statement(parts[-1].span.stop, depth + 1))
        if len(parts) == 1:
            return parts[0]
        return Statement("labelled", range(start, parts[-1].span.stop), parts)

    def _after_label(self, start: int) -> int:
        questions = 0
        for index in self._until_semicolon(start):
            questions += {"?": 1, ":": -1}.get(self._code[index], 0)
            if questions < 0:
                return index + 1
        raise _Unreadable(start)

    def _after_semicolon(self, start: int) -> int:
        end = max(map(self._code.skip, self._until_semicolon(start)), default=start)
        self._expect(self._code[end] == ";", start)
        return end + 1

    def _until_semicolon(self, start: int) -> Iterator[int]:
        for index in self._code.outermost(range(start, len(self._code))):
            if self._code[index] in (";", "}"):
                return
            yield index

    def _expect(self, holds: bool, start: int) -> None:
        if not holds:
            raise _Unreadable(start)
