"""Nsight Systems' summary."""

from collections.abc import Iterator, Sequence

from nvcc_plugin.display import kernel_table
from nvcc_plugin.display.document import Block, CodeSpan, Column, Heading, Paragraph, Row
from nvcc_plugin.display.quantities import duration, metric
from nvcc_plugin.display.report import Report
from nvcc_plugin.results.profile import Activity, KernelProfile, Profile, ratio

_TITLES = {
    "transfer": "Copies and fills",
    "api": "CUDA calls on the host",
    "nvtx": "NVTX ranges",
    "os": "Operating-system calls",
}


def report(profile: Profile) -> Report:
    blocks: list[Block] = [Heading("Nsight Systems summary"), *_kernels(profile.kernels)]
    for kind, title in _TITLES.items():
        if activities := [each for each in profile.activities if each.kind == kind]:
            blocks += [Heading(title, 3), *_activities(activities)]
    blocks += [Paragraph(note, "note") for note in profile.notes]
    if profile.report and profile.report.suffix != ".sqlite":  # nsys-ui cannot open an export.
        where = ("Open ", CodeSpan(str(profile.report)), " in nsys-ui for the timeline.")
        blocks.append(Paragraph(where, "note"))
    return Report(blocks)


def _kernels(kernels: Sequence[KernelProfile]) -> Iterator[Block]:
    if not kernels:
        return
    totals = [kernel.launches * (kernel.duration_seconds or 0) for kernel in kernels]
    longest = max(totals)
    rows = [
        Row(
            [
                *kernel_table.launch_cells(kernel),
                duration(kernel.duration_seconds),
                kernel_table.time_bar(total, longest),
            ]
        )
        for kernel, total in zip(kernels, totals, strict=True)
    ]
    times = (Column(title, numeric=True) for title in ("Mean", "Total"))
    yield Heading("Kernels", 3)
    yield from kernel_table.bounded([*kernel_table.LAUNCH_COLUMNS, *times], rows, totals)


def _activities(activities: Sequence[Activity]) -> list[Block]:
    totals = [each.total_seconds for each in activities]
    longest = max(totals)
    figures = ("Count", "Size", "Rate", "Median", "Total")
    columns = [Column("Name", wrap_at=40), *(Column(title, numeric=True) for title in figures)]
    rows = [
        Row(
            [
                kernel_table.name(each.name),
                f"{each.count:,}",
                metric(each.total_bytes or None, "B"),
                metric(ratio(each.total_bytes or None, each.total_seconds), "B/s"),
                duration(each.median_seconds),
                kernel_table.time_bar(each.total_seconds, longest),
            ]
        )
        for each in activities
    ]
    return kernel_table.bounded(columns, rows, totals)
