"""Rewrites compilers' messages in the user's terms: the cell's line numbers and its own text."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from nvcc_plugin.results.place import CELLS_FOLDER, Place
from nvcc_plugin.toolchain.symbols import demangle
from nvcc_plugin.vocabulary import terms

_MOST_SHOWN = 12
_MOST_DETAIL_LINES = 8
_LONGEST_LINE = 400

_HEADLINE = re.compile(
    r"(?P<file>\S.*?)(?:\((?P<nvcc_line>\d+)\)|:(?P<line>\d+)(?::\d+)?): +"
    r"(?P<severity>(?:fatal |catastrophic |internal )?error|warning|note|remark)"
    r"(?P<number> #\d+(?:-D)?)?: (?P<message>.*)",
    re.IGNORECASE,
)
_NOISE = re.compile(
    r"\s*$|\d+ (?:catastrophic )?(?:error|warning)s? .*(?:detected|generated)|Remark: The warnings"
    r"|[Cc]ompilation terminated|collect2: error|clang.*: error: linker command failed"
    r"|In file included from| +from .*[,:]$|.*: (?:In|At) .*:$"
)
_GCC_MARGIN = re.compile(r"^ *(?:\d+|\+\+\+)? \|")
_CARET = re.compile(r"[ \t~]*\^[ ~]*")
_CELL_PLACE = re.compile(
    rf"(?:(?<=\s)/[^\n:]*?/|[\w./-]*){re.escape(CELLS_FOLDER)}/cell-\w+\.cu"
    r"(?:\((\d+)\)|:(\d+)(?::\d+)?)?"
)
_LINKER = re.compile(r"^\S*\bld(?:\.\w+)?: ")
_SECTION = re.compile(r":(?:[^:\n]*:)?\(\.\w[^)]*\): ")
_LINKER_CONTEXT = re.compile(r"(.*): in function .*:\n[^\n]*?(?=:\(\.)")


@dataclass
class Diagnostic:
    severity: str
    message: str
    place: Place | None = None
    following: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if not self.place:
            return "\n".join(map(_tidy, [self.message, *self.following[:_MOST_DETAIL_LINES]]))
        echo, caret, details = self._split_following()
        lines = [f"{self.place}: {self.severity}: {_tidy(self.message)}"]
        if self.place.text.strip():
            code = self.place.text.strip()
            lines.append(f"{self.place.line:>6} | {code[:_LONGEST_LINE]}")
            # nvcc echoes the line after expanding macros, and then its caret does not fit ours.
            if caret and echo.strip() == code and len(code) <= _LONGEST_LINE:
                lines.append(f"{'':>6} | {caret[len(echo) - len(echo.lstrip()) :].rstrip()}")
        lines += [f"    {_tidy(line.strip())}" for line in details[:_MOST_DETAIL_LINES]]
        return "\n".join(lines)

    @property
    def from_caret(self) -> str | None:
        """The line from the caret on, or None if the compiler's echo is not the line as typed."""
        echo, caret, _ = self._split_following()
        fits = caret and self.place and echo.strip() == self.place.text.strip()
        return echo[caret.index("^") :] if fits else None

    def _split_following(self) -> tuple[str, str, list[str]]:
        """The compiler's own echo of the line, its caret, and whatever else it said."""
        lines = [_GCC_MARGIN.sub("", line) for line in self.following]
        at = next((i for i, line in enumerate(lines) if i and _CARET.fullmatch(line)), None)
        details = [
            line
            for index, line in enumerate(self.following)
            if not _GCC_MARGIN.match(line) and not (at and index in (at - 1, at))
        ]
        return (lines[at - 1], lines[at], details) if at else ("", "", details)


def parse(log: str, folder: Path) -> list[Diagnostic]:
    diagnostics: list[Diagnostic] = []
    # The linker names an object on one line, and on the next only nvcc's temporary file.
    for line in _LINKER_CONTEXT.sub(r"\1", log).split("\n"):
        if match := _HEADLINE.match(line):
            place = Place.at(match["file"], int(match["nvcc_line"] or match["line"]), folder)
            severity = match["severity"].split()[-1].lower()
            number = f" [{match['number'].strip()}]" if match["number"] else ""
            diagnostics.append(Diagnostic(severity, match["message"] + number, place))
        elif _NOISE.match(line):
            continue
        elif line[0].isspace() and diagnostics:
            diagnostics[-1].following.append(line)
        else:
            is_error = re.search(
                r"\b(error|fatal)\b|undefined|multiple|cannot", line, re.IGNORECASE
            )
            diagnostics.append(Diagnostic("error" if is_error else "remark", line))
    return diagnostics


def render(log: str, folder: Path) -> str:
    """Each message once, though nvcc compiles a file twice. If many, errors are kept first."""
    unique: dict[object, Diagnostic] = {}
    for each in parse(log, folder):
        gist = each.message.partition(" [")[0]
        unique.setdefault((each.place, gist) if each.place else len(unique), each)
    located = [each for each in unique.values() if each.place or each.severity == "error"]
    ranked = sorted(located, key=lambda each: each.severity != "error")
    dropped = {id(each) for each in ranked[_MOST_SHOWN:]}
    lines = [str(each) for each in unique.values() if id(each) not in dropped]
    if dropped:
        lines.append(f"… and {len(dropped)} more messages.")
    return "\n".join(lines)


def _tidy(text: str) -> str:
    whole = terms().unnamed_source
    text = _CELL_PLACE.sub(lambda m: f"line {m[1] or m[2]}" if m[1] or m[2] else whole, text)
    text = re.sub(rf'line (\d+) of "?{whole}"?', r"line \1", text)
    text = _SECTION.sub(": ", _LINKER.sub("", text))
    for symbol, name in demangle(re.findall(r"\b_Z\w+", text)).items():
        text = re.sub(rf"\b{symbol}\b", name.replace("\\", ""), text)
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…"
