"""The small document model from which both the HTML and the plain text of a report are made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Language = Literal["cuda", "assembly", "plain"]


@dataclass(frozen=True)
class Strong:
    text: str


@dataclass(frozen=True)
class Muted:
    text: str


@dataclass(frozen=True)
class CodeSpan:
    text: str
    language: Language | None = None
    """With one, the code takes whole lines."""
    is_quoted: bool = False
    """Plain text puts it in backquotes."""


@dataclass(frozen=True)
class Bar:
    """A number, which HTML also draws."""

    label: str
    fraction: float
    alarming: bool = False


Span = str | Strong | Muted | CodeSpan | Bar
Text = Span | tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    text: Text
    level: Literal[1, 2, 3] = 1


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: Literal["plain", "note", "verdict", "alarming verdict"] = "plain"


@dataclass(frozen=True)
class Column:
    title: str = ""
    numeric: bool = False
    wrap_at: int | None = None
    """The width in characters beyond which a cell goes on to another line."""


@dataclass(frozen=True)
class Row:
    cells: Sequence[Text]
    heat: float = 0
    """From 0 to 1: how strongly the row is marked."""


@dataclass(frozen=True)
class Table:
    """A column with nothing in it is left out."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    ruled: bool = True

    def without_empty_columns(self) -> "Table":
        kept = [n for n in range(len(self.columns)) if any(row.cells[n] for row in self.rows)]
        rows = [Row([row.cells[n] for n in kept], row.heat) for row in self.rows]
        return Table([self.columns[n] for n in kept], rows, self.ruled)


@dataclass(frozen=True)
class Picture:
    svg: str
    caption: Text
    """All that the picture shows, since plain text has only this."""
    width: int
    title: Text = ""


@dataclass(frozen=True)
class Fold:
    """Closed at first in HTML."""

    summary: Text
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Beside:
    """Side by side where there is room."""

    blocks: Sequence["Block"]


Block = Heading | Paragraph | Table | Picture | Fold | Beside


def spans(text: Text) -> tuple[Span, ...]:
    return text if isinstance(text, tuple) else (text,)
