"""The table that `-t` shows."""

from collections.abc import Sequence

from nvcc_plugin.display import kernel_table
from nvcc_plugin.display.document import Block, Column, Heading, Paragraph, Row
from nvcc_plugin.display.quantities import duration
from nvcc_plugin.display.report import Report
from nvcc_plugin.phrases import counted
from nvcc_plugin.results.run import KernelLaunches, TargetName

CPU_CAVEAT = "These are CPU times. They do not predict the times on a GPU, nor their order."
_UNSEEN = "The kernels of a library such as cuBLAS, or of a graph, are timed only by -p."
_NO_KERNELS = {
    "gpu": f"No launch was seen, so no kernel was timed. {_UNSEEN} So are all under --plain.",
    "cpu": "The program launched no kernels.",
}
_CAVEATS = {
    "gpu": (
        "From CUDA events around each launch. Their resolution is about 0.5 µs, and they carry "
        f"10 to 30 µs of noise: for a shorter kernel use -p. {_UNSEEN}"
    ),
    "cpu": CPU_CAVEAT,
}


def report(kernels: Sequence[KernelLaunches], target: TargetName) -> Report:
    if not kernels:
        return Report([Paragraph(_NO_KERNELS[target], "note")])
    totals = [kernel.total_seconds or 0 for kernel in kernels]
    titles = ("Samples", "Median", "Minimum", "Total per run")
    times = (Column(title, numeric=True) for title in titles)
    longest = max(totals)
    rows = [_row(kernel, longest) for kernel in kernels]
    blocks: list[Block] = [
        Heading(f"{target.upper()} time per kernel"),
        *kernel_table.bounded([*kernel_table.LAUNCH_COLUMNS, *times], rows, totals),
        Paragraph(_CAVEATS[target], "note"),
    ]
    if untimed := sum(kernel.launches - kernel.timed_launches for kernel in kernels):
        launches = counted(untimed, "launch", "launches")
        note = f"Not timed: {launches}, such as those captured into a graph."
        blocks.append(Paragraph(note, "note"))
    return Report(blocks)


def _row(kernel: KernelLaunches, longest: float) -> Row:
    return Row(
        [
            *kernel_table.launch_cells(kernel),
            f"{kernel.samples:,}" if kernel.samples else "",
            duration(kernel.median_seconds),
            duration(kernel.min_seconds),
            kernel_table.time_bar(kernel.total_seconds, longest),
        ]
    )
