"""Asks the compiler which function each call means, once overloads and templates are resolved.

The source is compiled to assembly with nothing inlined. Each of the user's tokens is put on a line
that has the token's number, so the assembly's line table places every call and function exactly.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from nvcc_plugin.errors import CompilerError
from nvcc_plugin.files import read_text
from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.markers import without_nesting
from nvcc_plugin.targets.cpu.prelude import Prelude
from nvcc_plugin.targets.cpu.rewrite import Style, rewrite
from nvcc_plugin.targets.cpu.unit import Unit

_TOKENS = "__tokens__"
_PRECOMPILED = re.compile(r"^#pragma GCC pch_preprocess.*", re.MULTILINE)
_MARKER = re.compile(r'^# (\d+) "(.*)".*\n', re.MULTILINE)
_STATEMENT = r"""^(?:
      \s+ \.file \s+ (?P<number>\d+) \s+ (?:"(?P<folder>[^"]*)"\s+)? "(?P<file>[^"]*)"
    | \s+ \.loc \s+ (?P<within>\d+) \s+ (?P<line>[1-9]\d*)
    | \s* \.set \s+ {prefix}(?P<alias>[\w$]+) ,\s* {prefix}(?P<meant>[\w$]+)
    | \s+ (?:callq?|bl) \s+ "?{prefix}(?P<callee>[\w$]+)
    | "?{prefix}(?P<label>[^\s.\#"][^\s:"]*) "?: )"""


class Line(NamedTuple):
    file: str
    number: int

    @property
    def token(self) -> int | None:
        """None outside the user's own code."""
        return self.number - 1 if self.file.endswith(_TOKENS) else None


@dataclass
class CallGraph:
    """Functions go by their symbols. It is empty if the text does not compile on its own."""

    starts: dict[str, Line] = field(default_factory=dict)
    calls: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    """Those that the user wrote: each callee, with the call's token."""
    text: str = ""
    """What was compiled, with every header."""

    def head_at(self, line: Line) -> str:
        """The declaration that reaches this line of a header."""
        markers = list(_MARKER.finditer(self.text))
        for marker, end in zip(markers, [*map(re.Match.start, markers[1:]), None], strict=True):
            count = line.number - int(marker[1]) + 1
            if count > 0 and os.path.normpath(marker[2]) == line.file:
                lines = self.text[marker.end() : end].splitlines(keepends=True)
                if count <= len(lines):
                    start = marker.end() + sum(map(len, lines[: count - 1]))
                    before = max(self.text.rfind(each, 0, start) for each in (";\n", "}\n"))
                    return self.text[max(before, 0) : start] + lines[count - 1]
        return ""


def call_graph(
    unit: Unit, prelude: Prelude, code: Code, is_own: Callable[[int], bool]
) -> CallGraph:
    settings = unit.settings
    source, assembly = unit.scratch / "calls.ii", unit.scratch / "calls.s"
    own = rewrite(_with_numbered_tokens(code, is_own), Style(settings.is_observed)).text
    try:
        # The precompiled header serves only the flags that it was made with.
        reading = ["-E", "-x", "c++", str(prelude.header), "-o", str(source)]
        unit.run_compiler([*settings.cuda_flags, *reading])
        text = re.sub(r"\balways_inline\b", "unused", read_text(source) + own)
        text = without_nesting(_PRECOMPILED.sub("", text))
        source.write_text(text, "utf-8", "surrogateescape")
        plainly = ["-O0", "-gdwarf-4", "-g1", "-w", "-fno-lto", "-S"]
        plainly.append("-fms-extensions" if settings.compiler.is_clang else "-fpermissive")
        unit.run_compiler([*settings.cuda_flags, *plainly, str(source), "-o", str(assembly)])
    except CompilerError:
        return CallGraph()
    return _read(read_text(assembly), "_" if settings.is_apple else "", CallGraph(text=text))


def _with_numbered_tokens(code: Code, is_own: Callable[[int], bool]) -> str:
    """An operator such as `+=` is several tokens, which must stay together."""
    parts, position = [], 0
    for index, token in enumerate(code.tokens):
        may_be_suffix = code[index - 1].endswith(('"', "'"))
        can_begin_line = token.text in "([{};" or (token.kind == "name" and not may_be_suffix)
        if can_begin_line and is_own(index):
            parts += [code.text[position : token.start], f'\n# {index + 1} "{_TOKENS}"\n']
            position = token.start
    return "".join([*parts, code.text[position:]])


def _read(assembly: str, prefix: str, graph: CallGraph) -> CallGraph:
    files: dict[str, str] = {}
    aliases: dict[str, str] = {}
    function, line = "", Line("", 0)
    for each in re.finditer(_STATEMENT.format(prefix=prefix), assembly, re.MULTILINE | re.VERBOSE):
        if each["number"]:
            files[each["number"]] = os.path.normpath(PurePath(each["folder"] or "", each["file"]))
        elif each["line"]:
            line = Line(files.get(each["within"], ""), int(each["line"]))
            graph.starts.setdefault(function, line)
        elif each["alias"]:
            aliases[each["alias"]] = each["meant"]
        elif each["label"]:
            function, line = each["label"], Line("", 0)
        elif line.token is not None:
            graph.calls.setdefault(function, []).append((each["callee"], line.token))
    for calls in graph.calls.values():
        calls[:] = [(aliases.get(callee, callee), token) for callee, token in calls]
    return graph
