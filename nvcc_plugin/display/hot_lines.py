"""A kernel's source, with each line's counts beside it and the costly lines marked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from nvcc_plugin.display.document import (
    Bar,
    Block,
    CodeSpan,
    Column,
    Heading,
    Muted,
    Row,
    Strong,
    Table,
    Text,
)
from nvcc_plugin.display.quantities import metric, percent, significant
from nvcc_plugin.results.place import Place, is_cell
from nvcc_plugin.results.profile import SECTOR_BYTES, Advice, LineProfile, ratio

MOST_LINES = 60
"""The lines with counts that one kernel's table may have."""

CONTEXT = 12
"""How far from a line with counts the start and the end of its function are sought."""

SHORTEST_GAP = 4
HOT_SHARE = 0.1

_FUNCTION_START = re.compile(r"\b__(global|device)__\b")
_COLUMNS = (
    Column("Line", numeric=True),
    Column("Source", wrap_at=72),
    Column("Samples", numeric=True),
    Column("Global traffic", numeric=True, wrap_at=9),
    Column("Sectors per request", numeric=True, wrap_at=11),
    Column("Bank conflicts", numeric=True, wrap_at=9),
    Column("Atomic collisions", numeric=True, wrap_at=10),
    Column("Divergent branches", numeric=True, wrap_at=9),
)


def blocks(
    lines: Sequence[LineProfile], sources: Mapping[str, Sequence[str]], remarks: Sequence[Advice]
) -> Iterator[Block]:
    samples = sum(line.samples or 0 for line in lines)
    faulted = {(remark.file, remark.line) for remark in remarks}
    kept = sorted(lines, key=_weight, reverse=True)[:MOST_LINES]
    for file in dict.fromkeys(line.file for line in kept):
        counted = {line.line: line for line in kept if line.file == file}
        source = sources.get(file, ())
        rows = []
        for number in _shown_lines(sorted(counted), source):
            if number is None:
                rows.append(_bare_row("⋮", ""))
            elif number in counted:
                rows.append(_row(counted[number], samples, (file, number) in faulted))
            else:
                rows.append(_bare_row(str(number), source[number - 1]))
        if not is_cell(file):
            yield Heading(CodeSpan(_file_name(file)), 3)
        yield Table(_COLUMNS, rows, ruled=False)


def short(place: Place) -> str:
    return str(place if is_cell(place.file) else Place(_file_name(place.file), place.line))


def divergence(divergent: float | None, branches: float | None) -> str:
    """Nothing where no branch diverges, so that a kernel without any gets no column."""
    share = ratio(divergent or None, branches)
    return "" if share is None else percent(100 * share)


def _file_name(file: str) -> str:
    """A path on another machine says little."""
    path = PurePath(file)
    return path.name if path.is_absolute() else file


def _weight(line: LineProfile) -> tuple[float, float]:
    traffic = (line.global_sectors, line.shared_requests, line.bank_conflicts)
    return line.samples or 0, sum(filter(None, traffic))


def _shown_lines(counted: Sequence[int], source: Sequence[str]) -> Iterator[int | None]:
    """Line numbers in order, with None for each gap."""
    shown = set(counted)
    for number in counted:
        if 0 < number <= len(source):
            shown.update(range(_start(number, source), _end(number, source) + 1))
    previous = None
    for number in sorted(shown):
        skipped = range(previous + 1, number) if previous else ()
        if len(skipped) < SHORTEST_GAP and number <= len(source):
            yield from skipped
        elif skipped:
            yield None
        yield number
        previous = number


def _start(number: int, source: Sequence[str]) -> int:
    above = range(number, max(0, number - CONTEXT), -1)
    return next((n for n in above if _FUNCTION_START.search(source[n - 1])), above[-1])


def _end(number: int, source: Sequence[str]) -> int:
    for below in range(number, min(len(source), number + CONTEXT) + 1):
        text = source[below - 1]
        if text.startswith("}") or (_FUNCTION_START.search(text) and text.endswith("}")):
            return below
    return number


def _bare_row(label: str, text: str) -> Row:
    return Row([Muted(label), CodeSpan(text, "cuda"), *[""] * (len(_COLUMNS) - 2)])


def _row(line: LineProfile, all_samples: float, faulted: bool) -> Row:
    share = (line.samples or 0) / (all_samples or 1)
    is_hot = share >= HOT_SHARE
    per_request = significant(line.sectors_per_request)
    conflicts = significant(line.bank_conflicts) if line.shared_requests else ""
    collisions = significant(line.atomic_collisions) if line.atomic_requests else ""
    traffic = (line.global_sectors or 0) * SECTOR_BYTES
    cells: list[Text] = [
        Muted(str(line.line)),
        CodeSpan(line.text, "cuda"),
        Bar(percent(100 * share), share, is_hot) if share >= 0.005 else "",
        metric(traffic or None, "B"),
        _stressed(per_request, faulted and line.global_sectors != line.ideal_global_sectors),
        _stressed(conflicts, faulted and bool(line.bank_conflicts)),
        _stressed(collisions, faulted and bool(line.atomic_collisions)),
        divergence(line.divergent_branches, line.branches),
    ]
    return Row(cells, heat=1 if faulted else 0.5 + share / 2 if is_hot else 0)


def _stressed(text: str, stress: bool) -> Text:
    return Strong(text) if text and stress else text
