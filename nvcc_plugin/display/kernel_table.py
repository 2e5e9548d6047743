"""What every table with a row per kernel has in common."""

from collections.abc import Sequence

from nvcc_plugin.display import quantities
from nvcc_plugin.display.document import (
    Bar,
    Block,
    CodeSpan,
    Column,
    Muted,
    Paragraph,
    Row,
    Table,
    Text,
)
from nvcc_plugin.phrases import counted
from nvcc_plugin.results.profile import KernelProfile
from nvcc_plugin.results.run import KernelLaunches
from nvcc_plugin.results.trace import KernelTrace
from nvcc_plugin.vocabulary import terms

MOST_ROWS = 40
OPEN_KERNELS = 4
"""With more than these, each kernel's details are folded."""
LONGEST_NAME = 120

LAUNCH_COLUMNS = (
    Column("Kernel", wrap_at=40),
    Column("Launches", numeric=True),
    Column("Grid", numeric=True),
    Column("Block", numeric=True),
)


def name(full_name: str) -> CodeSpan:
    """A library's template arguments can fill pages."""
    too_long = len(full_name) > LONGEST_NAME
    return CodeSpan(f"{full_name[: LONGEST_NAME - 1]}…" if too_long else full_name)


def launch_cells(kernel: KernelLaunches | KernelProfile) -> list[Text]:
    shape = map(quantities.dimensions, (kernel.grid, kernel.block))
    return [name(kernel.name), f"{kernel.launches:,}", *shape]


def title(kernel: KernelProfile | KernelTrace, which_launch: str, remark: str = "") -> Text:
    """`which_launch` is what the report shows of several, such as "mean"."""
    grid, block = map(quantities.dimensions, (kernel.grid, kernel.block))
    launches = f", {which_launch} of {kernel.launches:,} launches" * (kernel.launches > 1)
    return (name(kernel.name), " ", Muted(f" grid {grid}, block {block}{launches}{remark}"))


def time_bar(seconds: float | None, longest: float) -> Text:
    return "" if seconds is None else Bar(quantities.duration(seconds), seconds / (longest or 1))


def bounded(columns: Sequence[Column], rows: Sequence[Row], costs: Sequence[float]) -> list[Block]:
    """The costliest rows, in their own order."""
    kept = sorted(sorted(range(len(rows)), key=lambda index: -costs[index])[:MOST_ROWS])
    table = Table(columns, [rows[index] for index in kept])
    if len(kept) == len(rows):
        return [table]
    return [table, not_shown(len(rows) - len(kept), "smaller row")]


def not_shown(count: int, noun: str) -> Paragraph:
    return Paragraph(f"Not shown: {counted(count, noun)}, which {terms().result} has.", "note")
