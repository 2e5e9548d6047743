"""A preprocessed translation unit, as tokens that can be edited in place."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from nvcc_plugin import process
from nvcc_plugin.source.cpp.angles import pair_angles
from nvcc_plugin.source.tokens import Token, tokenize

_MARKER = re.compile(r'^# (\d+) ("(?:\\.|[^"\\\n])*")((?: \d)*)$', re.MULTILINE)
_CUDA_SYNTAX = re.compile(r"__(?:global|device|host|shared|constant|managed)__")
_WIDEST_LINE = 200
_STEPS_BETWEEN_CHECKPOINTS = 4096
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Location(NamedTuple):
    file: str
    """Quoted, as in a line marker."""
    line: int

    @property
    def marker(self) -> str:
        return f"\n# {self.line} {self.file}\n"


class Code:
    """Directives, and system headers without CUDA syntax, yield no tokens and stay as they are.

    Indexing gives a token's text, or "" outside the code, so that rules can look around freely.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._steps = 0
        self._markers = list(_MARKER.finditer(text))
        self.tokens = [
            token for start, end in self._visible_spans() for token in _code_in(text, start, end)
        ]
        self.words = [token.text for token in self.tokens]
        process.checkpoint()
        self.partners = _pair_brackets(self.words)
        process.checkpoint()
        self.angles = pair_angles(self.tokens, self.partners)
        process.checkpoint()
        self._enclosing = _enclosing_brackets(len(self.words), self.partners)
        self._newlines = [match.start() for match in re.finditer("\n", text)]
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(self.words):
            self._allow_interrupt()
            self._places[word].append(index)
        self._edited = list(self.words)
        self._before: dict[int, str] = {}
        self._after: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def is_name(self, index: int) -> bool:
        return 0 <= index < len(self) and self.tokens[index].kind == "name"

    def find_all(self, *words: str) -> list[int]:
        return sorted(index for word in set(words) for index in self._places.get(word, ()))

    def find_in(self, span: range, word: str) -> list[int]:
        self._allow_interrupt()
        places = self._places.get(word, [])
        return places[bisect_left(places, span.start) : bisect_left(places, span.stop)]

    def has(self, span: range, *words: str) -> bool:
        return any(self.find_in(span, word) for word in words)

    def enclosing(self, index: int) -> int:
        """The innermost bracket that is open at this token, or -1."""
        return self._enclosing[index]

    def inside(self, opening: int) -> range:
        return range(opening + 1, self.skip(opening) - 1)

    def skip(self, index: int) -> int:
        """The index after this token or, if it opens a bracket, after the one that closes it."""
        return max(index, self.partners.get(index, index)) + 1

    def outermost(self, span: range) -> Iterator[int]:
        """The tokens of `span` that are in no brackets, and each outermost opening bracket."""
        self._allow_interrupt()
        index = span.start
        while index < span.stop:
            yield index
            index = self.skip(index)

    def closing_angle(self, start: int) -> int | None:
        """The `>` that would close template arguments opened at `start`."""
        return self.angles.get(start) if self[start] == "<" else None

    def source(self, span: range) -> str:
        """The tokens as they were, with the lines and directives among them."""
        return self.text[self.tokens[span.start].start : self.tokens[span[-1]].end]

    def spell(self, span: range) -> str:
        """The tokens as they were, on one line."""
        return "".join(self._gap_before(index, span.start) + self[index] for index in span)

    def _gap_before(self, index: int, first: int) -> str:
        return (
            " " if index > first and self.tokens[index - 1].end < self.tokens[index].start else ""
        )

    def location(self, index: int) -> Location:
        offset = self.tokens[index].start
        position = bisect_right(self._markers, offset, key=re.Match.start)
        line = bisect_left(self._newlines, offset)
        if not position:
            return Location('""', line + 1)
        marker = self._markers[position - 1]
        first_line = bisect_left(self._newlines, marker.end()) + 1
        return Location(marker[2], int(marker[1]) + line - first_line)

    def replace(self, index: int, text: str) -> None:
        self._edited[index] = text

    def erase(self, span: range) -> None:
        """Spaces take the tokens' place, so that the compiler's columns stay right."""
        for index in span:
            self._edited[index] = re.sub(r"[^\n]", " ", self[index])

    def insert_before(self, index: int, text: str) -> None:
        self._before[index] = self._before.get(index, "") + text

    def insert_after(self, index: int, text: str) -> None:
        self._after[index] = self._after.get(index, "") + text

    def enclose(self, statement: range, opening: str = "") -> None:
        """Makes a block of a statement, which `opening` then begins."""
        self.insert_before(statement.start, "{ " + opening)
        self.insert_after(statement[-1], " }")

    def refuse(self, index: int, reason: str) -> None:
        """Fails the build at the declaration or statement that begins here."""
        self.insert_before(index, f'static_assert(false, "{reason}"); ')

    def edited(self, index: int, instead: str | None = None) -> str:
        """One token with what was put around it, and perhaps with other text in its own place."""
        own = instead or self._edited[index]
        return self._before.get(index, "") + own + self._after.get(index, "")

    def render(self, span: range | None = None) -> str:
        """The edited text: all of it, or from the first token of `span` to its last."""
        parts = []
        position, is_shifted = self.tokens[span.start].start if span else 0, False
        for index in span or range(len(self)):
            self._allow_interrupt()
            token = self.tokens[index]
            gap, before = self.text[position : token.start], self._before.get(index, "")
            parts += [gap, " " * before.startswith(":"), before]  # It may follow a label's colon.
            if before or (is_shifted and "\n" not in gap):
                parts.append(self._return_to_column(index))
            parts += [self._edited[index], self._after.get(index, "")]
            is_shifted = index in self._after or len(self._edited[index]) != len(token.text)
            position = token.end
        return "".join([*parts, "" if span else self.text[position:]])

    def _allow_interrupt(self) -> None:
        """Every long rule passes through here."""
        self._steps += 1
        if not self._steps % _STEPS_BETWEEN_CHECKPOINTS:
            process.checkpoint()

    def _return_to_column(self, index: int) -> str:
        """Starts the line afresh after added text, so that the compiler's carets point right."""
        start = self.tokens[index].start
        earliest = max(0, start - _WIDEST_LINE)
        column = start - max(earliest, self.text.rfind("\n", earliest, start) + 1)
        has_marker = self._markers and self._markers[0].start() < start
        return self.location(index).marker + " " * column if has_marker else ""

    def _visible_spans(self) -> Iterator[tuple[int, int]]:
        is_system: dict[str, bool] = {}
        start, in_system = 0, False
        for marker in [*self._markers, None]:
            # A system macro sets the flag in the user's file too, so a file's first marker decides.
            if marker and is_system.setdefault(marker[2], "3" in marker[3]) == in_system:
                continue
            end = marker.start() if marker else len(self.text)
            if not in_system or _CUDA_SYNTAX.search(self.text, start, end):
                yield start, end
            start, in_system = end, not in_system


def _code_in(text: str, start: int, end: int) -> Iterator[Token]:
    at_line_start, in_directive = True, False
    for count, token in enumerate(tokenize(text[start:end]), 1):
        if not count % _STEPS_BETWEEN_CHECKPOINTS:
            process.checkpoint()
        if token.kind == "newline":
            at_line_start, in_directive = True, False
        elif token.is_code:
            in_directive |= at_line_start and token.text == "#"
            at_line_start = False
            if not in_directive:
                yield Token(token.kind, token.text, token.start + start)


def _pair_brackets(words: list[str]) -> dict[int, int]:
    """Maps each bracket to its partner. Stray ones are left for the compiler to report."""
    partners = {}
    opened: list[int] = []
    for index, word in enumerate(words):
        if word in ("(", "[", "{"):
            opened.append(index)
        elif word in _OPENERS:
            while word == "}" and opened and words[opened[-1]] != "{":
                opened.pop()
            if opened and words[opened[-1]] == _OPENERS[word]:
                partners[index] = opened.pop()
                partners[partners[index]] = index
    return partners


def _enclosing_brackets(count: int, partners: dict[int, int]) -> list[int]:
    enclosing, opened = [], [-1]
    for index in range(count):
        if partners.get(index, index) < index:
            opened.pop()
        enclosing.append(opened[-1])
        if partners.get(index, index) > index:
            opened.append(index)
    return enclosing
