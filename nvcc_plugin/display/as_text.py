"""Renders a document as plain text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from nvcc_plugin.display.document import (
    Bar,
    Beside,
    Block,
    CodeSpan,
    Column,
    Fold,
    Heading,
    Paragraph,
    Picture,
    Span,
    Table,
    Text,
    spans,
)

WIDTH = 100
HOT = 0.5
"""The heat from which a row is marked."""


def render(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            line = plain(text)
            return f"{line}:" if level == 3 else f"{line}\n{' =-'[level] * min(len(line), WIDTH)}"
        case Picture(title=title, caption=caption) if title:
            return "\n".join(_wrapped(f"{plain(title)}: {plain(caption)}", WIDTH))
        case Paragraph(text) | Picture(caption=text):
            return "\n".join(_wrapped(plain(text), WIDTH))
        case Table():
            return "\n".join(_table(block.without_empty_columns()))
        case Fold(summary, blocks):
            return f"{plain(summary)}:\n\n{render(blocks)}"
        case Beside(blocks):
            return render(blocks)


def plain(text: Text) -> str:
    return "".join(map(_span, spans(text)))


def _span(span: Span) -> str:
    if isinstance(span, str):
        return span
    if isinstance(span, CodeSpan) and span.is_quoted:
        return f"`{span.text}`"
    return span.label if isinstance(span, Bar) else span.text.expandtabs(4)


def _wrapped(text: str, width: int | None) -> list[str]:
    lines = text.split("\n")
    if width is None:
        return lines
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    return [part for line in lines for part in wrapper.wrap(line) or [""]]


def _table(table: Table) -> Iterator[str]:
    titled = any(column.title for column in table.columns)
    rows = [([column.title for column in table.columns], False)] if titled else []
    rows += [([plain(cell) for cell in row.cells], row.heat >= HOT) for row in table.rows]
    grid = [
        [_wrapped(cell, column.wrap_at) for cell, column in zip(cells, table.columns, strict=True)]
        for cells, _ in rows
    ]
    widths = [
        max(len(line) for cell in cells for line in cell) for cells in zip(*grid, strict=True)
    ]
    for cells, (_, hot) in zip(grid, rows, strict=True):
        for parts in zip_longest(*cells, fillvalue=""):
            line = "  ".join(map(_aligned, parts, table.columns, widths))
            yield f"{'>' if hot else ' '} {line}".rstrip()


def _aligned(text: str, column: Column, width: int) -> str:
    return text.rjust(width) if column.numeric else text.ljust(width)
