"""The report of `--show`: each kernel's resources, and its PTX or SASS beside the source."""

from collections.abc import Iterator, Sequence

from nvcc_plugin.display import kernel_table
from nvcc_plugin.display.document import (
    Block,
    CodeSpan,
    Column,
    Fold,
    Heading,
    Muted,
    Paragraph,
    Row,
    Table,
    Text,
)
from nvcc_plugin.display.quantities import percent
from nvcc_plugin.display.report import Report
from nvcc_plugin.phrases import counted
from nvcc_plugin.results.listing import KernelResources, Listing, Passage
from nvcc_plugin.results.place import is_cell

MOST_LINES = 3000
"""One call into Thrust brings tens of thousands of lines, which would stall the browser."""

_TITLES = {"ptx": "PTX", "sass": "SASS", "resources": "Kernel resources"}
_UNITS = (
    "Shared memory is the static part, per block, and the other sizes are per thread. Occupancy is "
    "for blocks of 256 threads, with what limits it."
)
_SPILLS = (
    "A marked kernel spills registers to local memory, which is slow. Keep fewer values live at "
    "once, or loosen __launch_bounds__ or -maxrregcount."
)


def report(listing: Listing) -> Report:
    title = _TITLES[listing.kind]
    architecture = Muted(f" for {listing.architecture}") if listing.architecture else ""
    blocks: list[Block] = [Heading((title, architecture))]
    if not (listing.resources or listing.passages):
        blocks.append(Paragraph("There are no kernels. A template needs a launch to be compiled."))
    blocks += _resources(listing.resources)
    blocks += [Paragraph(note, "note") for note in listing.notes]
    blocks += _functions(listing.passages, title)
    return Report(blocks)


def _resources(kernels: Sequence[KernelResources]) -> Iterator[Block]:
    if not kernels:
        return
    titles = ("Registers", "Shared memory", "Stack", "Spill stores", "Spill loads", "Occupancy")
    columns = [Column("Kernel", wrap_at=40), *(Column(title, numeric=True) for title in titles)]
    rows = [_resource_row(kernel) for kernel in kernels]
    yield from kernel_table.bounded(columns, rows, [kernel.registers for kernel in kernels])
    yield Paragraph(_UNITS, "note")
    if any(row.heat for row in rows):
        yield Paragraph(_SPILLS, "alarming verdict")


def _resource_row(kernel: KernelResources) -> Row:
    spills = (kernel.spill_store_bytes, kernel.spill_load_bytes)
    sizes = (kernel.shared_bytes, kernel.stack_bytes, *spills)
    cells = ["set by the linker" if size is None else f"{size:,} B" for size in sizes]
    limit = f" ({kernel.occupancy_limit})" if kernel.occupancy_limit else ""
    cells.append(percent(kernel.occupancy_percent) + limit)
    return Row([kernel_table.name(kernel.name), str(kernel.registers), *cells], heat=any(spills))


def _functions(passages: Sequence[Passage], title: str) -> Iterator[Block]:
    functions: dict[str, list[Passage]] = {}
    for passage in passages:
        functions.setdefault(passage.function, []).append(passage)
    columns = [Column("Line", numeric=True), Column("Source", wrap_at=48), Column(title)]
    room, hidden = MOST_LINES, 0
    for name in sorted(functions, key=lambda name: (_position(functions[name]), name)):
        rows = []
        for passage in functions[name]:
            lines = passage.code.split("\n")
            shown = lines[:room]
            if shown:
                code = CodeSpan("\n".join(shown), "assembly")
                rows.append(Row([_line(passage), CodeSpan(passage.text.strip(), "cuda"), code]))
            room, hidden = room - len(shown), hidden + len(lines) - len(shown)
        if rows and len(functions) == 1:
            yield Heading(kernel_table.name(name), 2)
            yield Table(columns, rows)
        elif rows:
            size = counted(sum(each.code.count("\n") + 1 for each in functions[name]), "line")
            yield Fold((kernel_table.name(name), Muted(f" {size}")), [Table(columns, rows)])
    if hidden:
        yield kernel_table.not_shown(hidden, "more line")


def _position(function: Sequence[Passage]) -> tuple[bool, str, int]:
    """The user's functions go in the order of the source, and libraries' after them."""
    place = next((passage.place for passage in function if passage.place), None)
    return (False, place.file, place.line) if place else (True, "", 0)


def _line(passage: Passage) -> Text:
    place = passage.place
    return Muted(str(place.line if is_cell(place.file) else place)) if place else ""
