"""A message of the core's, set as prose around the source lines that it quotes."""

import re
from itertools import groupby

from nvcc_plugin.display.document import CodeSpan, Paragraph, Span
from nvcc_plugin.display.report import Report

_QUOTED = re.compile(r"`([^`\n]+)`")


def notice(text: str, *, is_quiet: bool) -> Report:
    return Report([Paragraph(prose(text), "note" if is_quiet else "alarming verdict")], text)


def prose(text: str) -> tuple[Span, ...]:
    """Names in backquotes become code, and indented lines keep their layout."""
    parts: list[Span] = []
    for is_indented, lines in groupby(text.split("\n"), lambda line: line[:1].isspace()):
        passage = "\n".join(lines)
        if is_indented:
            parts.append(CodeSpan(passage, "plain"))
        else:
            pieces = enumerate(_QUOTED.split(passage))
            parts += [
                CodeSpan(each, is_quoted=True) if index % 2 else each for index, each in pieces
            ]
    return tuple(parts)
