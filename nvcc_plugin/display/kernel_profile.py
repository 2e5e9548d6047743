"""The report of `-p`: ncu's measurements on a GPU, or the access profile on the CPU."""

import math
from collections.abc import Iterator, Sequence

from nvcc_plugin.display import hot_lines, kernel_table, roofline
from nvcc_plugin.display.document import (
    Bar,
    Beside,
    Block,
    CodeSpan,
    Column,
    Fold,
    Heading,
    Muted,
    Paragraph,
    Row,
    Strong,
    Table,
    Text,
    spans,
)
from nvcc_plugin.display.notice import prose
from nvcc_plugin.display.quantities import (
    duration,
    exact,
    metric,
    percent,
    significant,
)
from nvcc_plugin.display.report import Report
from nvcc_plugin.phrases import counted
from nvcc_plugin.results.place import Place
from nvcc_plugin.results.profile import (
    KERNELS_IN_DETAIL,
    SECTOR_BYTES,
    Advice,
    KernelProfile,
    Metric,
    Profile,
    heaviest,
)

OPEN_ADVICE = 3

_ESTIMATE = (
    "An estimate for a T4 from a run on the CPU, not a hardware measurement.\nA "
    "request is one warp's load, store or atomic; a sector is 32 bytes of global memory."
)
_UNIT_ESTIMATE = "* The gain in one hardware unit's efficiency, not in the kernel's duration."


def report(profile: Profile) -> Report:
    blocks = list(_introduction(profile))
    if len(profile.kernels) > 1:
        figures = _traffic if profile.source == "cpu" else _measurements
        blocks += [*_overview(profile.kernels, figures(profile.kernels)), *_totals(profile.kernels)]
    detailed = heaviest(profile.kernels)
    for kernel in detailed:
        details = list(_details(kernel, profile))
        if len(detailed) <= kernel_table.OPEN_KERNELS:
            blocks += [Heading(kernel_table.title(kernel, "mean"), 2), *details]
        else:
            blocks.append(Fold(kernel_table.title(kernel, "mean"), details))
    if len(detailed) < len(profile.kernels):
        blocks += _other_metrics(profile, detailed)
    blocks += [Paragraph(note, "note") for note in profile.notes]
    if profile.report:
        where = ("Report: ", CodeSpan(str(profile.report)), ". Open it in ncu-ui for the rest.")
        blocks.append(Paragraph(where, "note"))
    return Report(blocks)


def _introduction(profile: Profile) -> Iterator[Block]:
    if profile.source == "cpu":
        yield Heading("Access profile")
        yield Paragraph(_ESTIMATE, "note")
    else:
        yield Heading(("Nsight Compute profile", Muted(f" on {profile.device or 'the GPU'}")))
    if not profile.kernels:
        yield Paragraph("No kernels were profiled.")


def _overview(kernels: Sequence[KernelProfile], figures: Sequence[dict[str, Text]]) -> list[Block]:
    """What all kernels share is left to their own headings, which makes room for the figures."""
    launches = list(map(kernel_table.launch_cells, kernels))
    if len(kernels) <= KERNELS_IN_DETAIL:
        for column in range(1, len(kernel_table.LAUNCH_COLUMNS)):
            if len({cells[column] for cells in launches}) == 1:
                for cells in launches:
                    cells[column] = ""
    titled = (Column(title, numeric=True, wrap_at=9) for title in figures[0])
    rows = [Row([*cells, *own.values()]) for cells, own in zip(launches, figures, strict=True)]
    costs = [kernel.cost for kernel in kernels]
    return kernel_table.bounded([*kernel_table.LAUNCH_COLUMNS, *titled], rows, costs)


def _measurements(kernels: Sequence[KernelProfile]) -> list[dict[str, Text]]:
    longest = max(kernel.duration_seconds or 0 for kernel in kernels)
    return [
        {
            "Duration": kernel_table.time_bar(each.duration_seconds, longest),
            "Compute": percent(each.compute_percent),
            "Memory": percent(each.memory_percent),
            "Sectors per load": significant(each.sectors_per_load),
            "Sectors per store": significant(each.sectors_per_store),
            "Bank conflicts": significant(each.bank_conflicts),
        }
        for each in kernels
    ]


def _traffic(kernels: Sequence[KernelProfile]) -> list[dict[str, Text]]:
    """Totals, since a kernel that moves little can have the ratios of one that moves much."""
    whole = sum(kernel.cost for kernel in kernels) or 1
    none = "0%" if any(kernel.divergent_branches for kernel in kernels) else ""
    return [
        {
            "Modelled cost": _share(100 * k.cost / whole),
            "Global traffic": metric(k.global_bytes, "B"),
            "Global requests": significant(k.global_requests),
            "Shared requests": significant(k.shared_requests or None),
            "Bank conflicts": significant(k.bank_conflicts) if k.shared_requests else "",
            "Divergent branches": hot_lines.divergence(k.divergent_branches, k.branches) or none,
        }
        for k in kernels
    ]


def _totals(kernels: Sequence[KernelProfile]) -> Iterator[Block]:
    """For kernels that were launched in several shapes, as the passes of a reduction are."""
    shapes: dict[str, list[KernelProfile]] = {}
    for kernel in kernels:
        shapes.setdefault(kernel.name, []).append(kernel)
    whole = sum(kernel.cost for kernel in kernels) or 1
    for name, own in [each for each in shapes.items() if len(each[1]) > 1][:KERNELS_IN_DETAIL]:
        cost = sum(each.cost for each in own)
        is_timed = own[0].duration_seconds is not None
        amount = (
            duration(cost) if is_timed else f"{percent(100 * cost / whole)} of the modelled cost"
        )
        traffic = metric(sum(each.launches * (each.global_bytes or 0) for each in own) or None, "B")
        launches = counted(sum(each.launches for each in own), "launch", "launches")
        ending = f", and {traffic} of global traffic." if traffic else "."
        yield Paragraph((kernel_table.name(name), f" in all: {launches}, {amount}{ending}"))


def _details(kernel: KernelProfile, profile: Profile) -> Iterator[Block]:
    advice = [each for each in profile.advice if each.describes(kernel)]
    remarks = [each for each in advice if each.line]
    if kernel.verdict:
        yield Paragraph(kernel.verdict, "alarming verdict" if remarks else "verdict")
    if figures := [Row(cells) for cells in _figures(kernel) if cells[1]]:
        table = Table([Column(), Column(numeric=True), Column()], figures)
        picture = roofline.picture(kernel) or _terms(kernel)
        yield Beside([table, picture]) if picture else table
    yield from _metrics([each for each in profile.metrics if each.describes(kernel)])
    lines = [line for line in profile.lines if line.describes(kernel)]
    yield from hot_lines.blocks(lines, profile.sources, remarks)
    yield from _remarks(remarks)
    general = [each for each in advice if not each.line]
    if profile.source == "cpu":
        yield from (Paragraph((Strong(f"{each.title}."), " ", each.text)) for each in general)
    else:
        yield from _ranked(general)


def _terms(kernel: KernelProfile) -> Table | None:
    shares = {
        name: 100 * cycles / (kernel.model_cycles or 1)
        for name, cycles in kernel.model_terms.items()
    }
    rows = [
        Row([name.capitalize(), _share(shares[name])])
        for name in sorted(shares, key=shares.__getitem__, reverse=True)
        if shares[name] >= 0.5
    ]
    return Table([Column("Modelled cost"), Column(numeric=True)], rows) if rows else None


def _figures(kernel: KernelProfile) -> Iterator[tuple[Text, Text, Text]]:
    yield "Duration", duration(kernel.duration_seconds), ""
    yield "Compute", _share(kernel.compute_percent), Muted("of peak")
    yield "Memory", _share(kernel.memory_percent), Muted("of peak")
    limit = percent(kernel.max_occupancy_percent)
    limit += f", for its {kernel.occupancy_limit}" if kernel.occupancy_limit else ""
    yield (
        "Multiprocessors",
        _share(kernel.multiprocessor_percent),
        Muted(f"of {kernel.multiprocessors}"),
    )
    yield "Lanes at work", _share(kernel.lane_percent), ""
    yield "Occupancy", _share(kernel.occupancy_percent), Muted(f"at most {limit}") if limit else ""
    yield "Registers", significant(kernel.registers), Muted("per thread")
    sectors = (kernel.global_bytes or 0) / SECTOR_BYTES
    yield "Global traffic", metric(kernel.global_bytes or None, "B"), _remark_on(sectors, "sector")
    for label, per_request, requests in (
        ("Sectors per load", kernel.sectors_per_load, kernel.global_load_requests),
        ("Sectors per store", kernel.sectors_per_store, kernel.global_store_requests),
    ):
        yield label, significant(per_request), _remark_on(requests, "global request")
    shared = _remark_on(kernel.shared_requests, "shared request")
    if kernel.shared_requests != 0:
        yield "Bank conflicts", significant(kernel.bank_conflicts), shared
    if kernel.atomic_requests:
        atomics = _remark_on(kernel.atomic_requests, "atomic request")
        yield "Atomic collisions", significant(kernel.atomic_collisions), atomics
    if kernel.constant_conflicts:
        constants = _remark_on(kernel.constant_requests, "constant request")
        yield "Constant conflicts", significant(kernel.constant_conflicts), constants
    per_block = (kernel.barriers or 0) / math.prod(kernel.grid)
    yield "Barriers", significant(per_block or None), Muted("in each block")
    yield "Double precision", significant(kernel.fp64_instructions or None), Muted("instructions")
    share = hot_lines.divergence(kernel.divergent_branches, kernel.branches)
    counts = f"{significant(kernel.divergent_branches)} of {significant(kernel.branches)}"
    yield "Divergent branches", share, Muted(counts)


def _remark_on(count: float | None, noun: str) -> Text:
    number = significant(count or None)
    return Muted(f"{number} {noun}{'' if number == '1' else 's'}") if number else ""


def _share(value: float | None) -> Text:
    return "" if value is None else Bar(percent(value), value / 100)


def _metrics(metrics: Sequence[Metric]) -> Iterator[Block]:
    for section in dict.fromkeys(each.section for each in metrics):
        rows = [
            Row([each.name, _value(each), Muted(each.unit) if each.unit else ""])
            for each in metrics
            if each.section == section
        ]
        yield Heading(section, 3)
        yield Table([Column(), Column(numeric=True), Column()], rows)


def _value(metric: Metric) -> str:
    return metric.value if isinstance(metric.value, str) else exact(metric.value)


def _other_metrics(profile: Profile, detailed: Sequence[KernelProfile]) -> Iterator[Block]:
    """The metrics that the user asked for are shown for the lighter kernels too."""
    for kernel in profile.kernels[: kernel_table.MOST_ROWS]:
        metrics = [each for each in profile.metrics if each.describes(kernel)]
        if metrics and kernel not in detailed:
            yield Fold(kernel_table.title(kernel, "mean"), list(_metrics(metrics)))
    yield Paragraph(f"Details are shown for the {len(detailed)} costliest kernels.", "note")


def _remarks(remarks: Sequence[Advice]) -> Iterator[Block]:
    """Lines that earn the same words are named together."""
    places: dict[tuple[str, str], list[str]] = {}
    for each in remarks:
        place = Place(each.file or "", each.line or 0)
        places.setdefault((each.title, each.text), []).append(hot_lines.short(place))
    for (title, text), names in places.items():
        yield Paragraph((Strong(f"{title} at {', '.join(names)}."), " ", *spans(prose(text))))


def _ranked(advice: Sequence[Advice]) -> Iterator[Block]:
    if not advice:
        return
    yield Heading("Advice from ncu, by estimated speed-up", 3)
    yield from _advice_table(advice[:OPEN_ADVICE])
    if rest := advice[OPEN_ADVICE:]:
        yield Fold(counted(len(rest), "more suggestion"), list(_advice_table(rest)))


def _advice_table(advice: Sequence[Advice]) -> Iterator[Block]:
    rows = [Row([_speedup(each), (Strong(f"{each.title}."), " ", each.text)]) for each in advice]
    yield Table([Column(numeric=True), Column(wrap_at=90)], rows)
    if any(each.speedup_scope == "unit" for each in advice):
        yield Paragraph(_UNIT_ESTIMATE, "note")


def _speedup(advice: Advice) -> Text:
    if advice.speedup_scope == "unit":
        return Muted(f"{percent(advice.speedup_percent)}*")
    return _share(advice.speedup_percent)
