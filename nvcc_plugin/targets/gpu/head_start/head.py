"""Splits a source into its head, which includes the headers, and the body that gets edited."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from nvcc_plugin.source.project import HEADER_SUFFIXES
from nvcc_plugin.source.tokens import tokenize
from nvcc_plugin.targets.gpu.unit import Unit

_INCLUDE = re.compile(r'#include(?:<([^>]+)>|"([^"]+)")')
_KNOWS_ITS_PLACE = re.compile(
    r"__has_include|include_next|system_header"
    r"|pragma\s+once|#\s*import|#\s*include\s+[^\s<\"]"
)
"""These would tell that the body is included from a pipe, and is not the main file."""

_ASKS_FOR_THE_MAIN_FILE = re.compile(r"__(?:INCLUDE_LEVEL|BASE_FILE|TIMESTAMP)__|unused-macros")
"""So would these, and also from a flag or from a header's macro."""


def head_of(unit: Unit) -> str:
    """The leading `#include` lines, with any `#define` among them. It may be empty."""
    end, line = 0, ""
    for token in tokenize(unit.text):
        line += token.text if token.is_code else ""
        if token.kind != "newline" or not line:
            continue
        if (include := _INCLUDE.fullmatch(line)) and _is_at_rest(unit, include[1] or include[2]):
            end = token.end
        elif not line.startswith("#define"):
            break
        line = ""
    return unit.text[:end]


def body_of(unit: Unit, head: str) -> str:
    """It begins by saying which lines of which file it is."""
    first_line = len(re.findall(r"\r\n|\r|\n", head)) + 1
    return f'#line {first_line} "{unit.source}"\n{unit.text[len(head) :]}'


def can_be_split(unit: Unit) -> bool:
    """Whether it means the same when it is read from elsewhere."""
    includes = unit.project.files[unit.source].survey.includes
    quoted = (each.name for each in includes if each.quoted)
    is_movable = all(_is_found_from_anywhere(unit, name) for name in quoted)
    texts = [*unit.flags.words, *(each.text for each in unit.project.files.values())]
    return is_movable and not (_KNOWS_ITS_PLACE.search(unit.text) or asks_for_the_main_file(texts))


def asks_for_the_main_file(texts: Iterable[str]) -> bool:
    return any(map(_ASKS_FOR_THE_MAIN_FILE.search, texts))


def _is_at_rest(unit: Unit, name: str) -> bool:
    """A header of the user's that is newer than the source is the one being worked on."""
    folder, header = unit.project.folder, unit.project.files[unit.source].headers.get(name)
    if not header:
        return True
    is_older = (folder / header).stat().st_mtime_ns <= (folder / unit.source).stat().st_mtime_ns
    return is_older and header.suffix in HEADER_SUFFIXES


def _is_found_from_anywhere(unit: Unit, name: str) -> bool:
    """A quoted name is sought beside the source first, which the include path must make up for."""

    def holds_it(folder: Path) -> bool:
        return os.path.isfile(unit.project.folder / folder / name)  # noqa: PTH113

    home = unit.source.parent
    if ".." in name:
        return False
    first = next(filter(holds_it, map(Path, unit.flags.values("-I"))), None)
    return not holds_it(home) or (first == home and home != Path())
