"""The reports on kernels that Python calls: one's time, and a comparison of several."""

import re
from collections.abc import Sequence

from nvcc_plugin.display.document import (
    Bar,
    Block,
    CodeSpan,
    Column,
    Heading,
    Muted,
    Paragraph,
    Row,
    Strong,
    Table,
    Text,
)
from nvcc_plugin.display.kernel_table import time_bar
from nvcc_plugin.display.notice import prose
from nvcc_plugin.display.quantities import duration, metric
from nvcc_plugin.display.report import Report
from nvcc_plugin.display.timing import CPU_CAVEAT
from nvcc_plugin.phrases import counted
from nvcc_plugin.results.comparison import Variant
from nvcc_plugin.results.run import TargetName

_TIMING = {
    "gpu": "From CUDA events, after a warm-up, with the L2 cache flushed before each run.",
    "cpu": CPU_CAVEAT,
}
_RANKING = {
    "gpu": f"Ranked by time. {_TIMING['gpu']}",
    "cpu": f"Ranked by modelled cost, relative to the lowest, and not by time. {CPU_CAVEAT}",
}
_HEADING = re.compile(r"(?m)^((?:Warning|Error): .*?)(?: \([\d,]+ times\))?$(?:\n  At (.*?):?$)?")
_COLUMNS = (
    Column("Rank", numeric=True),
    Column("Variant", wrap_at=40),
    Column("Result"),
    Column("Largest error", numeric=True),
    Column("Modelled cost", numeric=True),
    Column("Global traffic", numeric=True),
    Column("Time", numeric=True),
)
_TELLING_DIFFERENCE = 0.02
"""Of the lowest cost."""


def time_report(name: str, target: TargetName, seconds: Sequence[float], runs: int) -> Report:
    """`seconds` are the median, the minimum and the maximum."""
    median, least, most = map(duration, seconds)
    spread = f" is the median of {counted(runs, 'run')}, which took from {least} to {most}."
    return Report(
        [
            Paragraph((CodeSpan(name), ": ", Strong(median), spread)),
            Paragraph(_TIMING[target], "note"),
        ]
    )


def comparison_report(variants: Sequence[Variant], target: TargetName) -> Report:
    """The variants come in their order of rank."""
    slowest = max(each.seconds or 0 for each in variants)
    modelled = [each for each in variants if each.model_cycles]
    costs = [each.model_cycles or 1 for each in modelled] or [1]
    rows = [
        Row(
            [
                str(each.rank or ""),
                str(each.name),
                _verdict(each),
                "" if each.max_error is None else f"{each.max_error:.3g}",
                _cost(each, min(costs), max(costs)),
                "" if each.global_bytes is None else metric(each.global_bytes, "B"),
                time_bar(each.seconds, slowest) if target == "gpu" else duration(each.seconds),
            ]
        )
        for each in variants
    ]
    blocks: list[Block] = [Heading("Comparison"), Table(_COLUMNS, rows)]
    blocks += _differences(modelled, min(costs))
    for each in variants:
        if remarks := " ".join(map(_gist, filter(None, (each.problem, each.warning)))):
            blocks.append(Paragraph((Strong(f"{each.name}: "), *prose(remarks))))
    note = _RANKING[target]
    if any(each.correct is None for each in variants):
        note += " To check the results, give expect=."
    return Report([*blocks, Paragraph(note, "note")])


def _gist(remark: str) -> str:
    """Of findings, only their headings and lines. `sanitize` has the rest."""
    headings = [
        f"{title} at {place}" if place else title for title, place in _HEADING.findall(remark)
    ]
    lines = filter(None, map(str.strip, headings or remark.splitlines()))
    return " ".join(line if line.endswith((".", "?")) else f"{line}." for line in lines)


def _verdict(variant: Variant) -> Text:
    if variant.problem:
        return Strong("failed" if variant.max_error is None else "wrong")
    if variant.correct is None:
        return Muted("not checked")
    return "correct, with a warning" if variant.warning else "correct"


def _cost(variant: Variant, lowest: float, highest: float) -> Text:
    cycles = variant.model_cycles
    return Bar(f"{cycles / lowest:,.2f}", cycles / highest) if cycles is not None else ""


def _differences(variants: Sequence[Variant], lowest: float) -> list[Block]:
    """The terms of the model that tell the variants apart, with the widest gap first."""
    names = dict.fromkeys(name for each in variants for name in each.model_terms)
    parts = {name: [each.model_terms.get(name, 0) / lowest for each in variants] for name in names}
    gaps = {name: max(values) - min(values) for name, values in parts.items()}
    rows = [
        Row([name.capitalize(), *(f"{value:,.2f}" for value in parts[name])])
        for name in sorted(gaps, key=gaps.__getitem__, reverse=True)
        if gaps[name] >= _TELLING_DIFFERENCE
    ]
    columns = (Column(str(each.name), numeric=True) for each in variants)
    return [Table([Column("Where the costs differ"), *columns], rows)] if rows else []
