"""Finds the slips of the pen that compilers blame on another line, or on something else.

Only a file that has failed to compile is read, so a slip explains an error and never makes one.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from nvcc_plugin.source.tokens import tokenize

_WANTS_A_SEMICOLON = re.compile(
    r"""expected (?:a ";"|(?:',' or )?';'|initializer before)|cannot be used as a function"""
    r"""|called object type"""
)
_NO_SEMICOLON = "a ; is missing at the end of this line"
_HEADS = ("if", "for", "while", "switch", "else", "do", "__launch_bounds__", "__attribute__")


class Slip(NamedTuple):
    line: int
    message: str


class _Word(NamedTuple):
    text: str
    kind: str
    line: int
    indent: int
    """Of its line."""
    begins_line: bool


def find_slip(source: str, line: int, message: str, from_caret: str | None) -> Slip | None:
    """`line` and `message` are the first error's, and `from_caret` is the rest of that line."""
    words = list(_words(source))
    launch = _launch_without_chevrons(words)
    if launch and launch.line == line:
        return launch
    brace = None if _hides_braces(source) else _unpaired_brace(words)
    return brace or _missing_semicolon(words, line, message, from_caret)


def _hides_braces(source: str) -> bool:
    macros = re.findall(r"(?m)^\s*#\s*define(?:.*\\\r?\n)*.*", source)
    return any(each.count("{") != each.count("}") for each in macros)


def _words(source: str) -> Iterator[_Word]:
    """The code outside directives, with only one branch of each `#if`."""
    hidden: list[bool] = []
    number = 1
    for is_break, group in groupby(tokenize(source), lambda token: token.kind == "newline"):
        tokens = list(group)
        code = [each.text for each in tokens if each.is_code]
        if is_directive := code[:1] == ["#"]:
            _follow(code[1:], hidden)
        indent = len(tokens[0].text.expandtabs(4)) if tokens[0].kind == "space" else 0
        begins_line = True
        for each in tokens:
            if each.is_code and not is_directive and not any(hidden):
                yield _Word(each.text, each.kind, number, indent, begins_line)
                begins_line = False
            number += 1 if is_break else each.text.count("\n")


def _follow(directive: list[str], hidden: list[bool]) -> None:
    name = directive[0] if directive else ""
    if name in ("if", "ifdef", "ifndef"):
        hidden.append(directive == ["if", "0"])
    elif name in ("else", "elif") and hidden:
        hidden[-1] = not hidden[-1]
    elif name == "endif" and hidden:
        hidden.pop()


def _launch_without_chevrons(words: list[_Word]) -> Slip | None:
    text = "".join(f"{each.text} " if each.kind == "name" else each.text for each in words)
    kernels = set(re.findall(r"__global__ (?:\w+ )*?(\w+) \(", text))
    for line, group in groupby(words, lambda word: word.line):
        code = "".join(each.text if each.kind != "string" else '""' for each in group)
        for name in kernels:
            launch = re.search(rf"{name}(?:<[^<>;]*>)?(<<+)([^;]*?[^>;])(>+)\(", code)
            if launch and (launch[1], launch[3]) != ("<<<", ">>>"):
                return Slip(line, f"a launch has three < and three >, as in {name}<<<1, 1>>>(…)")
    return None


def _unpaired_brace(words: list[_Word]) -> Slip | None:
    """The count says that one is missing, and the indentation says which."""
    braces = [each.text for each in words if each.text in ("{", "}")]
    if not (excess := braces.count("{") - braces.count("}")):
        return None
    opened: list[_Word] = []
    suspect = None
    for word in _with_statements_indents(words):
        is_outside = opened and word.begins_line and word.indent <= opened[-1].indent
        if excess > 0 and is_outside and _is_past(opened[-1], word, words):
            return Slip(
                opened[-1].line,
                f"this {{ is never closed. Its }} may belong above line {word.line}",
            )
        if word.text == "{":
            opened.append(word)
        elif word.text == "}" and not opened:
            return Slip((suspect or word).line, "this } closes nothing. Remove it, or add its {")
        elif word.text == "}" and word.indent > opened.pop().indent and word.begins_line:
            suspect = suspect or word
    return Slip(opened[-1].line, "this { is never closed. Add a }") if opened else None


def _with_statements_indents(words: list[_Word]) -> Iterator[_Word]:
    """A line that goes on from the one above counts as being indented as that is."""
    depth = indent = 0
    for word in words:
        indent = word.indent if word.begins_line and depth <= 0 else indent
        yield word._replace(indent=indent, begins_line=word.begins_line and depth <= 0)
        depth += {"(": 1, ")": -1}.get(word.text, 0)


def _is_past(brace: _Word, word: _Word, words: list[_Word]) -> bool:
    """Whether `word`, which is indented no more than `brace`, shows that its block has ended."""
    if word.text == "}":
        return word.indent < brace.indent
    first = words[bisect_right(words, brace.line, key=lambda each: each.line)]
    is_label = word.text in ("case", "default", "public", "private", "protected")
    return first.indent > brace.indent and not is_label


def _missing_semicolon(
    words: list[_Word], line: int, message: str, from_caret: str | None
) -> Slip | None:
    at = next((n for n, each in enumerate(words) if each.line == line), 0)
    if re.match(r"expected ';' after (struct|class|union|enum)", message):
        return Slip(line, _NO_SEMICOLON)
    if not at or not _WANTS_A_SEMICOLON.search(message):
        return None
    is_launch = "<<<" in "".join(each.text for each in words[at:] if each.line == line)
    if from_caret is None:
        is_blamed = is_launch or message.startswith("expected")
    else:
        is_blamed = from_caret.startswith(words[at].text)
    is_missing = is_blamed and _could_end_a_statement(words[:at])
    return Slip(words[at - 1].line, _NO_SEMICOLON) if is_missing else None


def _could_end_a_statement(words: list[_Word]) -> bool:
    last = words[-1]
    if last.text not in (")", "}"):
        is_step = [each.text for each in words[-2:]] in (["+", "+"], ["-", "-"])
        return (
            is_step or last.text == "]" or (last.kind != "punctuation" and last.text not in _HEADS)
        )
    before = [each.text for each in words[: _opening(words)]]
    if last.text == ")":
        return not before or before[-1] not in _HEADS
    statement = set(takewhile(lambda text: text not in ";{})", reversed(before)))
    return bool(statement & {"=", "struct", "class", "union", "enum"})


def _opening(words: list[_Word]) -> int:
    """The index of the bracket that the last word closes."""
    depth = 0
    for index in reversed(range(len(words))):
        depth += {")": 1, "}": 1, "(": -1, "{": -1}.get(words[index].text, 0)
        if depth == 0:
            return index
    return 0
