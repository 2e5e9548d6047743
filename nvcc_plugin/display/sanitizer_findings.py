"""What the checks found."""

from collections.abc import Iterator, Sequence

from nvcc_plugin.display import hot_lines, kernel_table
from nvcc_plugin.display.document import (
    Block,
    CodeSpan,
    Column,
    Heading,
    Muted,
    Paragraph,
    Row,
    Table,
)
from nvcc_plugin.display.notice import prose
from nvcc_plugin.display.report import Report
from nvcc_plugin.phrases import counted
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.results.place import Place, is_cell

MOST_FINDINGS = 20

_SOURCE_COLUMNS = (Column(numeric=True), Column(wrap_at=80), Column())


def report(findings: Sequence[Finding], finder: str | None) -> Report:
    """With no `finder` there is no summary, as the run's failure gives it."""
    summary = _summary(findings, finder) if finder else ""
    shown = sorted(findings, key=lambda finding: finding.severity != "error")[:MOST_FINDINGS]
    rest = len(findings) - len(shown)
    ending = f"Not shown: {rest:,} more. Fix these first." if rest else ""
    blocks: list[Block] = (
        [Paragraph(summary, "plain" if findings else "verdict")] if summary else []
    )
    for finding in shown:
        blocks += _blocks(finding, is_first=finding is shown[0])
    if ending:
        blocks.append(Paragraph(ending, "note"))
    parts = [summary, *("\n".join(_lines(finding)) for finding in shown), ending]
    return Report(blocks, "\n\n".join(filter(None, parts)))


def _summary(findings: Sequence[Finding], finder: str) -> str:
    severities = [finding.severity for finding in findings]
    tally = [counted(severities.count(each), each) for each in sorted(set(severities))]
    return f"{finder} found {' and '.join(tally) or 'no errors in what this run did'}."


def _title(finding: Finding) -> str:
    return f"{finding.severity.capitalize()}: {finding.kind}"


def _repeats(finding: Finding) -> str:
    return f" ({finding.count:,} times)" if finding.count > 1 else ""


def _circumstances(finding: Finding) -> Iterator[str]:
    indices = (("block", finding.block), ("thread", finding.thread))
    if who := ", ".join(f"{name} {index}" for name, index in indices if index):
        yield f"{'First seen in' if finding.count > 1 else 'In'} {who}"
    if finding.allocation:
        yield f"Allocation: {finding.allocation}"


def _blocks(finding: Finding, *, is_first: bool) -> Iterator[Block]:
    kernel = (" in kernel ", kernel_table.name(finding.kernel)) if finding.kernel else ()
    yield Heading((_title(finding), *kernel, Muted(_repeats(finding))), 1 if is_first else 2)
    yield Paragraph(prose(finding.message), "alarming verdict")
    if rows := list(_source_rows(finding)):
        yield Table(_SOURCE_COLUMNS, rows, ruled=False)
    if circumstances := list(_circumstances(finding)):
        yield Paragraph(prose(". ".join(circumstances) + "."), "note")


def _source_rows(finding: Finding) -> Iterator[Row]:
    roles = {finding.other_place: "the other access", finding.place: "this access"}
    is_pair = finding.other_place is not None
    if finding.place == finding.other_place:
        roles[finding.place] = "both accesses"
    previous = None
    for line in finding.source or filter(None, roles):
        if previous and (line.file, line.line) != (previous.file, previous.line + 1):
            yield Row([Muted("⋮"), "", ""])
        names_file = line in roles and not is_cell(line.file)
        label = hot_lines.short(line) if names_file else str(line.line)
        role = Muted(roles[line]) if is_pair and line in roles else ""
        yield Row([Muted(label), CodeSpan(line.text, "cuda"), role], heat=line in roles)
        previous = line


def _lines(finding: Finding) -> Iterator[str]:
    kernel = f" in kernel `{finding.kernel}`" if finding.kernel else ""
    yield f"{_title(finding)}{kernel}{_repeats(finding)}"
    if finding.place:
        yield from _quoted("At", finding.place)
    if finding.other_place and finding.other_place == finding.place:
        yield "  The other access is on the same line."
    elif finding.other_place:
        yield from _quoted("The other access is at", finding.other_place)
    yield from (f"  {line}" for line in (*_circumstances(finding), *finding.message.splitlines()))


def _quoted(lead: str, place: Place) -> Iterator[str]:
    source = place.text.strip()
    yield f"  {lead} {place}{':' if source else ''}"
    if source:
        yield f"      {source}"
