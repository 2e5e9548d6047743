"""Reads a report of Nsight Compute through ncu itself, which needs no GPU for that."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from nvcc_plugin import process
from nvcc_plugin.diagnosis.assessment import assessed
from nvcc_plugin.errors import UsageError
from nvcc_plugin.inspection import ncu_failures, ncu_figures, ncu_pages, tools
from nvcc_plugin.inspection.ncu_pages import RawPage, Row
from nvcc_plugin.inspection.user_options import UserOptions
from nvcc_plugin.results.place import shown_path
from nvcc_plugin.results.profile import KernelProfile, LineProfile, Metric, Profile, heaviest
from nvcc_plugin.toolchain.symbols import kernel_names

REQUESTED_SECTION = "Command line profiler metrics"

_NO_OPTIONS = UserOptions(())
_NO_LINES = (
    "The report has no counts by source line. They need a build with -lineinfo, and ncu's "
    "section SourceCounters."
)


def read(report: Path, folder: Path, options: UserOptions = _NO_OPTIONS) -> Profile:
    """`options` made the report, and say which of its other metrics the user wants to see."""
    raw_text, details_text = _pages(report, [("raw",), ("details",)])
    raw = ncu_pages.raw_page(raw_text.stdout)
    if raw_text.returncode or not raw.launches:
        raise UsageError(_unreadable(shown_path(report, folder), raw_text))
    groups = _grouped(raw.launches)
    details = _details_by_kernel(groups, ncu_pages.table(details_text.stdout))
    chosen = heaviest(list(groups))
    positions = [raw.launches.index(groups[kernel][0]) for kernel in chosen]
    lines, sources = _source(report, dict(zip(chosen, positions, strict=True)), folder)
    profile = Profile(
        "ncu",
        tuple(groups),
        lines,
        advice=tuple(
            advice
            for kernel, launches in groups.items()
            for advice in ncu_figures.ranked_advice(
                kernel, [row for row in details[kernel] if row["ID"] == launches[0]["ID"]]
            )
        ),
        metrics=tuple(
            metric
            for kernel, launches in groups.items()
            for metric in _metrics(kernel, RawPage(launches, raw.units), details[kernel], options)
        ),
        notes=() if lines or options.has("--set", "--section", "--metrics") else (_NO_LINES,),
        report=Path(shown_path(report, folder)),
        device=raw.launches[0].get("device__attribute_display_name"),
        sources=sources,
    )
    return assessed(profile, folder)


def _pages(report: Path, views: Sequence[Sequence[str]]) -> list[process.Completed]:
    ncu = tools.require("ncu")
    options = ("--import", str(report), "--csv", "--print-units", "base", "--page")
    return process.parallel(lambda view: tools.ask(ncu, *options, *view), views)


def _unreadable(name: str, answer: process.Completed) -> str:
    if not answer.returncode:
        return f"{name} holds no profiled kernels."
    said = ncu_failures.complaints(answer.output) or [answer.output.strip()[-500:]]
    return "\n".join(
        [
            f"{name} is not a report that this Nsight Compute can read.",
            *said,
            "A report is the .ncu-rep file that -p or `ncu -o` writes. If this is one, it is "
            "damaged or was made by a newer ncu.",
        ]
    )


def _grouped(launches: Sequence[Row]) -> dict[KernelProfile, list[Row]]:
    # A report of whole ranges or graphs has no kernel names.
    signatures = [row.get("Kernel Name") or "range" for row in launches]
    names = kernel_names(signatures)
    groups = defaultdict(list)
    for signature, row in zip(signatures, launches, strict=True):
        groups[names[signature], ncu_figures.shape(row)].append(row)
    return {ncu_figures.kernel_profile(name, rows): rows for (name, _), rows in groups.items()}


def _details_by_kernel(
    groups: dict[KernelProfile, list[Row]], rows: Sequence[Row]
) -> dict[KernelProfile, list[Row]]:
    by_launch = defaultdict(list)
    for row in rows:
        by_launch[row.get("ID")].append(row)
    return {
        kernel: [row for launch in launches for row in by_launch[launch["ID"]]]
        for kernel, launches in groups.items()
    }


def _source(
    report: Path, positions: dict[KernelProfile, int], folder: Path
) -> tuple[tuple[LineProfile, ...], dict[str, tuple[str, ...]]]:
    """The source page does not say which launch it describes, so ask for one at a time."""
    counts = ("cuda,sass", "--metrics", ",".join(ncu_figures.SOURCE_METRICS))
    views = [(*counts, "--launch-skip", str(n), "--launch-count", "1") for n in positions.values()]
    text, *pages = _pages(report, [("source", "--print-source", *v) for v in [("cuda",), *views]])
    files = ncu_pages.source_files(text.stdout)
    lines, sources = [], {}
    for kernel, answer in zip(positions, pages, strict=True):
        for (file, line), source in ncu_pages.correlated_lines(answer.stdout).items():
            name = shown_path(file, folder)
            if 0 < line <= len(files.get(file, ())):
                sources[name] = files[file]
                source.text = files[file][line - 1]  # Unlike the other view's, it is indented.
            if any(source.instructions.values()):
                lines.append(ncu_figures.line_profile(kernel, name, line, source))
    return tuple(lines), sources


def _metrics(
    kernel: KernelProfile, raw: RawPage, details: Sequence[Row], options: UserOptions
) -> Iterator[Metric]:
    """What the user named; and every section, if they chose those or the usual figures lack."""
    values: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for name in _named_columns(raw, options):
        values[REQUESTED_SECTION, name] = [
            {"Metric Value": launch.get(name, ""), "Metric Unit": raw.units.get(name, "")}
            for launch in raw.launches
        ]
    from_raw_page = set(values)
    everything = options.has("--set", "--section") or kernel.compute_percent is None
    for row in details:
        key = (row.get("Section Name", ""), row.get("Metric Name", ""))
        if key[1] and key not in from_raw_page and (everything or key[0] == REQUESTED_SECTION):
            values[key].append(row)
    for (section, name), rows in values.items():
        mean = ncu_figures.mean(rows, "Metric Value")
        value = rows[0].get("Metric Value", "") if mean is None else mean
        unit = rows[0].get("Metric Unit", "")
        yield Metric(kernel.name, kernel.grid, kernel.block, section, name, value, unit)


def _named_columns(raw: RawPage, options: UserOptions) -> list[str]:
    """A bare name stands for all its suffixes, as it does for ncu."""
    names = [name for value in options.values("--metrics") for name in value.split(",") if name]
    pattern = re.compile("|".join(rf"{re.escape(name)}(\.\w+)?" for name in names))
    exact = [name for name in names if name in raw.units]
    return [
        column
        for column in raw.units
        if column in exact or (pattern.fullmatch(column) and column.rpartition(".")[0] not in exact)
    ]
