"""The report of `--trace`."""

from collections.abc import Iterator

from nvcc_plugin.display import element_map, hot_lines, kernel_table, warp_map
from nvcc_plugin.display.document import (
    Beside,
    Block,
    CodeSpan,
    Fold,
    Heading,
    Muted,
    Paragraph,
    Picture,
    Text,
)
from nvcc_plugin.display.notice import prose
from nvcc_plugin.display.report import Report
from nvcc_plugin.phrases import counted
from nvcc_plugin.results.trace import ArrayUse, KernelTrace, Trace, WarpRequest
from nvcc_plugin.vocabulary import terms

MOST_WARNINGS = 12
PICTURE_BYTES = 550_000
"""Encoding adds a third, and the whole report is to stay under a megabyte."""
TEXT_BYTES_FOR_AN_ARRAY = 1000

_TIMES = "\N{MULTIPLICATION SIGN}"


class _Allowance:
    def __init__(self) -> None:
        self.bytes_left = PICTURE_BYTES

    @property
    def is_spent(self) -> bool:
        return self.bytes_left <= 0

    def picture(self, svg: str, caption: Text, width: int, title: Text = "") -> Picture:
        self.bytes_left -= len(svg) + TEXT_BYTES_FOR_AN_ARRAY
        return Picture(svg, caption, width, title)


def report(trace: Trace) -> Report:
    blocks: list[Block] = [Heading("Which thread touches what")]
    if not trace.kernels:
        blocks.append(Paragraph("The program launched no kernels."))
    allowance, undrawn = _Allowance(), 0
    for kernel in trace.kernels:
        warnings = [warning for use in kernel.arrays for warning in use.warnings]
        details: list[Block] = []
        if warnings:
            details.append(Paragraph(prose("\n".join(_bounded(warnings))), "alarming verdict"))
        details += _details(kernel, allowance)
        undrawn += allowance.is_spent
        if len(trace.kernels) <= kernel_table.OPEN_KERNELS:
            blocks += [Heading(kernel_table.title(kernel, "first"), 2), *details]
        else:
            remark = f", {counted(len(warnings), 'warning')}" if warnings else ""
            blocks.append(Fold(kernel_table.title(kernel, "first", remark), details))
    if undrawn:
        text = f"Some arrays are left out to keep this small. {terms().result} has them all, and "
        blocks.append(Paragraph(f"{text}{terms().kernel} chooses the kernels.", "note"))
    return Report([*blocks, *(Paragraph(prose(note), "note") for note in trace.notes)])


def _bounded(warnings: list[str]) -> list[str]:
    if (rest := len(warnings) - MOST_WARNINGS) <= 1:
        return warnings
    return [*warnings[:MOST_WARNINGS], f"Not shown: {rest:,} more warnings."]


def _details(kernel: KernelTrace, allowance: _Allowance) -> Iterator[Block]:
    notes = list(kernel.notes)
    if not kernel.arrays and not notes:
        notes.append("It touches no array.")
    elif kernel.idle_threads:
        verb = "touches" if kernel.idle_threads == 1 else "touch"
        notes.append(f"{counted(kernel.idle_threads, 'thread')} {verb} no array.")
    if notes:
        yield Paragraph(prose(" ".join(notes)))
    yield Beside(
        [_array(use, kernel, allowance) for use in kernel.arrays if not allowance.is_spent]
    )
    for request in kernel.requests:
        if not allowance.is_spent:
            yield from _request(request, allowance)


def _array(use: ArrayUse, kernel: KernelTrace, allowance: _Allowance) -> Block:
    size = _TIMES.join(f"{extent:,}" for extent in use.shape)
    size += " element" if use.shape == (1,) else " elements"
    where = ", shared in block 0" if use.space == "shared" else ""
    lead = "Reads of " if use.access == "read" else "Writes to "
    title = (lead, kernel_table.name(use.name), Muted(f" ({size}{where})"))
    facts = list(use.facts)
    if use.bin_shape != (1, 1):
        rows, columns = use.bin_shape
        extent = f"{rows:,}{_TIMES}{columns:,}" if len(use.shape) > 1 else f"{columns:,}"
        facts.append(f"A cell of the picture is {extent} elements.")
    if not use.cells:
        return Paragraph(title)
    drawing = element_map.draw(use, kernel)
    return allowance.picture(drawing, prose(" ".join(facts)), element_map.WIDTH, title)


def _request(request: WarpRequest, allowance: _Allowance) -> Iterator[Block]:
    where = f"{hot_lines.short(request.place)}, " if request.place else ""
    block = request.block if any(request.block[1:]) else request.block[0]
    who = Muted(f" ({where}warp {request.warp} of block {block})")
    yield Heading((f"The costliest {request.space} access", who), 3)
    if request.place and request.place.text:
        yield Paragraph(CodeSpan(request.place.text.strip(), "cuda"))
    caption = prose(" ".join(request.facts))
    yield allowance.picture(warp_map.draw(request), caption, warp_map.WIDTH)
