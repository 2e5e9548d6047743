"""The report of `--watch`: for each line and launch, a row for each thread and visit."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from nvcc_plugin.display import kernel_table
from nvcc_plugin.display.document import (
    Block,
    CodeSpan,
    Column,
    Heading,
    Muted,
    Row,
    Table,
)
from nvcc_plugin.display.report import Report
from nvcc_plugin.results.watched import Watched

MOST_TABLES, MOST_ROWS = 6, 48

_Visit = tuple[int, tuple[int, ...]]
"""Its number, and the thread with its slowest axis first."""


def report(values: Sequence[Watched]) -> Report:
    tables: dict[tuple[int, int], list[Watched]] = {}
    for each in values:
        tables.setdefault((each.launch, each.line), []).append(each)
    has_launches = any(each.launch > 1 for each in values)
    blocks: list[Block] = [Heading("Watched values")]
    for launch, line in sorted(tables)[:MOST_TABLES]:
        own = tables[launch, line]
        which = Muted(f" launch {launch}") if has_launches else ""
        blocks.append(
            Heading((f"Before line {line} in ", kernel_table.name(own[0].kernel), which), 2)
        )
        blocks += _table(own)
    if (hidden := len(tables) - MOST_TABLES) > 0:
        blocks.append(kernel_table.not_shown(hidden, "more table"))
    return Report(blocks)


def _table(values: Sequence[Watched]) -> Iterator[Block]:
    expressions = list(dict.fromkeys(each.expression for each in values))
    visits: dict[_Visit, dict[str, str]] = {}
    for each in values:
        visits.setdefault((each.visit, each.thread[::-1]), {})[each.expression] = _shown(each.value)
    axes = max(axis + 1 for each in values for axis in range(3) if each.thread[axis] or not axis)
    has_visits = any(each.visit > 1 for each in values)
    rows = []
    # Neighbours that agree share a row.
    for (visit, cells), group in groupby(sorted(visits), lambda each: (each[0], visits[each])):
        threads = [thread[::-1][:axes] for _, thread in group]
        shown = (CodeSpan(cells.get(each, "")) for each in expressions)
        rows.append(Row([str(visit) if has_visits else "", _threads(threads), *shown]))
    columns = [Column("Visit", numeric=True), Column("Thread", numeric=True)]
    columns += [Column(each, numeric=True) for each in expressions]
    yield Table(columns, rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        yield kernel_table.not_shown(len(rows) - MOST_ROWS, "more row")


def _threads(threads: Sequence[tuple[int, ...]]) -> str:
    first, last = (str(each if len(each) > 1 else each[0]) for each in (threads[0], threads[-1]))
    if len(threads) == 1:
        return first
    is_run = len(threads[0]) == 1 and threads[-1][0] - threads[0][0] == len(threads) - 1
    return f"{first} to {last}" if is_run else f"{len(threads)} from {first} to {last}"


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
