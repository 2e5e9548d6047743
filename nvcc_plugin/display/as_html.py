"""Renders a document as HTML that needs no style sheet.

An untrusted JupyterLab notebook strips <style>, inline <svg> and theme variables, and GitHub strips
all CSS. So styles are inline, text inherits its colour, fills are translucent, and every bar has
its number beside it.
"""

import base64
import re
from collections.abc import Sequence
from html import escape

from nvcc_plugin.display import as_text, highlight, palette
from nvcc_plugin.display.document import (
    Bar,
    Beside,
    Block,
    CodeSpan,
    Column,
    Fold,
    Heading,
    Muted,
    Paragraph,
    Picture,
    Row,
    Span,
    Strong,
    Table,
    Text,
    spans,
)

BAR_PIXELS = 64

_OPTION = re.compile(r"((?<![\w-])--?[A-Za-z][\w-]*)")
_RULE = f"1px solid {palette.fill(palette.GREY, 0.25)}"
_MUTED = "opacity:0.72;font-weight:normal"
_CODE = "background-color:transparent;color:inherit;padding:0;font-size:12px"
_HEADINGS = {
    1: "font-size:15px;margin:8px 0 4px 0",
    2: f"font-size:14px;margin:16px 0 6px 0;padding-top:12px;border-top:{_RULE}",
    3: "margin:12px 0 3px 0",
}


def render(blocks: Sequence[Block]) -> str:
    # The classes keep MathJax from reading a pair of dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="max-width:940px;font-size:13px;line-height:1.45">{_blocks(blocks)}</div>'
    )


def _tag(name: str, style: str, content: str) -> str:
    return f'<{name} style="{style}">{content}</{name}>'


def _blocks(blocks: Sequence[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return _tag("div", _HEADINGS[level], f"<b>{_text(text)}</b>")
        case Paragraph():
            return _paragraph(block)
        case Table():
            return _table(block.without_empty_columns())
        case Picture():
            return _picture(block)
        case Fold(summary, blocks):
            label = _tag("summary", "cursor:pointer", _text(summary))
            return _tag("details", "margin:6px 0", label + _blocks(blocks))
        case Beside(blocks):
            style = "display:inline-block;vertical-align:top;margin-right:14px;max-width:100%"
            return f"<div>{''.join(_tag('div', style, _block(each)) for each in blocks)}</div>"


def _picture(picture: Picture) -> str:
    data = base64.b64encode(picture.svg.encode()).decode()
    description = escape(as_text.plain(picture.title or picture.caption))
    style = "max-width:100%;height:auto;margin:0"
    image = f'<img src="data:image/svg+xml;base64,{data}" alt="{description}" style="{style}">'
    title = _tag("div", "margin:8px 0 4px 0", _text(picture.title)) if picture.title else ""
    caption = _paragraph(Paragraph(picture.caption, "note"))
    return _tag("div", f"width:{picture.width}px;max-width:100%", title + image + caption)


def _paragraph(paragraph: Paragraph) -> str:
    style = "margin:4px 0"
    if paragraph.style == "note":
        style += f";font-size:12px;{_MUTED}"
    elif paragraph.style != "plain":
        colour = palette.BLUE if paragraph.style == "verdict" else palette.ORANGE
        style = (
            f"margin:6px 0 8px 0;padding:5px 10px;border-left:3px solid {colour};"
            f"background-color:{palette.fill(colour, 0.12)}"
        )
    return _tag("div", style, _text(paragraph.text))


def _table(table: Table) -> str:
    rows = [_row(row, table) for row in table.rows]
    if any(column.title for column in table.columns):
        style = f"padding:2px 6px;vertical-align:bottom;font-size:12px;{_MUTED}"
        titles = (
            _tag("th", f"{style};{_aligned(each, is_title=True)}", escape(each.title))
            for each in table.columns
        )
        rows.insert(0, _tag("tr", f"background:transparent;border-bottom:{_RULE}", "".join(titles)))
    style = (
        "margin:4px 0 6px 0;border-collapse:collapse;table-layout:auto;font-size:13px;color:inherit"
    )
    return _tag("div", "overflow-x:auto", _tag("table", style, "\n".join(rows)))


def _row(row: Row, table: Table) -> str:
    padding = f"padding:{3 if table.ruled else 0}px 6px;vertical-align:top;max-width:none"
    cells = (
        _tag("td", f"{padding};{_aligned(column)}", _text(cell, wraps=bool(column.wrap_at)))
        for cell, column in zip(row.cells, table.columns, strict=True)
    )
    fill = palette.fill(palette.ORANGE, 0.22 * row.heat) if row.heat else "transparent"
    rule = f";border-bottom:{_RULE}" if table.ruled else ""
    return _tag("tr", f"background:{fill}{rule}", "".join(cells))


def _aligned(column: Column, *, is_title: bool = False) -> str:
    side = "right" if column.numeric else "left"
    wraps = column.wrap_at and (is_title or not column.numeric)
    style = f"text-align:{side};white-space:{'normal' if wraps else 'nowrap'}"
    # A title that may wrap should not take room from the text beside it.
    return f"{style};width:1px" if column.numeric and column.wrap_at else style


def _text(text: Text, wraps: bool = True) -> str:
    return "".join(_span(span, wraps) for span in spans(text))


def _span(span: Span, wraps: bool) -> str:
    match span:
        case str():
            return _words(span)
        case Strong(text):
            return f"<b>{_words(text)}</b>"
        case Muted(text):
            return _tag("span", _MUTED, _words(text))
        case CodeSpan(text, language):
            keeps_lines = not wraps or language == "plain" or (span.is_quoted and len(text) < 40)
            style = f"{_CODE};white-space:{'pre' if keeps_lines else 'pre-wrap'}"
            if span.is_quoted:
                style += f";padding:0 3px;background-color:{palette.fill(palette.GREY, 0.16)}"
            if language is None:
                return _tag("code", f"{style};font-size:inherit", escape(text))
            return _tag(
                "pre",
                f"{style};margin:1px 0;word-break:normal;overflow-x:auto",
                highlight.html(text, language),
            )
        case Bar():
            return _bar(span)


def _words(text: str) -> str:
    """A browser would end a line at the hyphens of an option."""
    pieces = enumerate(map(escape, _OPTION.split(text)))
    parts = (_tag("span", "white-space:nowrap", each) if n % 2 else each for n, each in pieces)
    return "".join(parts).replace("\n", "<br>")


def _bar(bar: Bar) -> str:
    filled = round(BAR_PIXELS * min(max(bar.fraction, 0), 1))
    colour = palette.fill(palette.ORANGE if bar.alarming else palette.BLUE, 0.85)
    # The filled part is a border, so that one empty element draws the whole bar.
    style = (
        f"display:inline-block;margin-left:8px;height:8px;width:{BAR_PIXELS - filled}px;"
        f"box-sizing:content-box;border-left:{filled}px solid {colour};"
        f"background-color:{palette.fill(palette.GREY, 0.2)}"
    )
    return _tag("span", "white-space:nowrap", escape(bar.label) + _tag("span", style, ""))
