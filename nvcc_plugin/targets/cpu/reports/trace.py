"""Gathers the events of a traced run into a `Trace`."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from nvcc_plugin.diagnosis.assessment import WASTEFUL
from nvcc_plugin.diagnosis.kernel_choice import is_chosen
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.options import RunOptions
from nvcc_plugin.program.events import Event, Shape, kernel_launches, of_kind, shape_of
from nvcc_plugin.results.trace import ArrayUse, Cell, KernelTrace, Space, Trace, WarpRequest
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.cpu.reports import trace_words
from nvcc_plugin.targets.cpu.reports.trace_events import (
    TraceArray,
    TraceCells,
    TraceLaunch,
    TraceRequest,
    TraceUse,
)
from nvcc_plugin.toolchain.symbols import base_name
from nvcc_plugin.vocabulary import terms

_BANK_ROW_BYTES = 128


def environment(options: RunOptions) -> dict[str, str]:
    """The program knows only mangled names, so it may trace a few kernels more than were chosen."""
    return {
        "NVCC_PLUGIN_TRACE": "too" if options.profile else "only",
        "NVCC_PLUGIN_TRACE_KERNELS": " ".join(map(base_name, options.kernels)),
    }


def read_trace(
    events: Sequence[Event], binary: Path, project: Project, names: Sequence[str]
) -> Trace:
    places = Places(binary, project, (each["code"] for each in of_kind(events, TraceRequest)))
    by_launch: dict[object, list[Event]] = defaultdict(list)
    for event in events:
        by_launch[event["process"], event.get("launch")].append(event)
    traced: dict[Shape, list[Event]] = {}
    for launch in of_kind(events, TraceLaunch):
        traced.setdefault(shape_of(launch), by_launch[launch["process"], launch["launch"]])
    kernels, untraced = [], []
    for each in kernel_launches(events):
        if not is_chosen(each.name, names):
            continue
        if own := traced.get((each.name, each.grid, each.block)):
            kernels.append(_kernel(own, each.launches, places))
        else:
            untraced.append(each.name)
    notes = []
    if untraced:
        listed = ", ".join(f"`{name}`" for name in list(dict.fromkeys(untraced))[:8])
        shapes = "one more shape" if len(untraced) == 1 else f"{len(untraced):,} more shapes"
        notes.append(
            f"Not traced: launches of {listed} with {shapes}. A trace "
            f"has three for each kernel, and 24 in all. {terms().kernel} chooses the kernels."
        )
    return Trace(tuple(kernels), tuple(notes))


def _kernel(events: Sequence[Event], launches: int, places: Places) -> KernelTrace:
    (launch,) = of_kind(events, TraceLaunch)
    name, grid, block = shape_of(launch)
    arrays = of_kind(events, TraceArray)
    names = _names(arrays)
    # Shared memory is written before it is read.
    uses = sorted(
        of_kind(events, TraceUse),
        key=lambda use: (use["array"], use["is_write"] != arrays[use["array"]]["is_shared"]),
    )
    return KernelTrace(
        name,
        launches,
        grid,
        block,
        math.prod((*grid, *block)) - launch["busy_threads"],
        tuple(_use(names[use["array"]], arrays[use["array"]], use, events) for use in uses),
        tuple(
            _request(names[each["array"]], arrays[each["array"]], each, launch, places)
            for each in of_kind(events, TraceRequest)
        ),
        tuple(_notes(launch, arrays, names, {use["array"] for use in uses})),
    )


def _names(arrays: Sequence[TraceArray]) -> list[str]:
    """A struct's pointers share its name, and an array that is reached in another way has none."""
    given = [
        each["name"] or ("dynamic shared memory" if each["is_shared"] else "unnamed")
        for each in arrays
    ]
    return [
        f"{name} #{given[: index + 1].count(name)}" if given.count(name) > 1 else name
        for index, name in enumerate(given)
    ]


def _notes(
    launch: TraceLaunch, arrays: Sequence[TraceArray], names: Sequence[str], used: set[int]
) -> Iterator[str]:
    for array, name in zip(arrays, names, strict=True):
        if array["is_too_large"]:
            yield f"`{name}` is too large to trace, with {array['count']:,} elements."
        elif array["array"] not in used:
            yield f"`{name}` is neither read nor written."
    if launch["has_more_arrays"]:
        yield f"Only the first {len(arrays)} arrays were traced."


def _space(array: TraceArray) -> Space:
    return "shared" if array["is_shared"] else "global"


def _use(name: str, array: TraceArray, use: TraceUse, events: Sequence[Event]) -> ArrayUse:
    pieces = [
        each
        for each in of_kind(events, TraceCells)
        if (each["array"], each["is_write"]) == (use["array"], use["is_write"])
    ]
    facts = list(trace_words.use_facts(name, array, use))
    return ArrayUse(
        name,
        _space(array),
        "write" if use["is_write"] else "read",
        trace_words.array_shape(array),
        array["element_bytes"],
        array["first_index"],
        use["accesses"],
        trace_words.indices(use["untouched"], array["first_index"]),
        trace_words.indices(use["several"], array["first_index"]),
        use["outside"][0],
        tuple(fact.text for fact in facts if not fact.is_warning),
        tuple(fact.text for fact in facts if fact.is_warning),
        (pieces[0]["height"], pieces[0]["width"]) if pieces else (1, 1),
        tuple(_cell(code, use) for each in pieces for code in each["cells"]),
    )


def _cell(code: int, use: TraceUse) -> Cell | None:
    if code < 0:
        return None
    block, thread = divmod(code >> 2, 1024)
    return Cell(block, thread, bool(code & 1), bool(code & 2 and use["is_write"]))


def _request(
    name: str, array: TraceArray, request: TraceRequest, launch: TraceLaunch, places: Places
) -> WarpRequest:
    addresses, origin = request["addresses"], array["origin"]
    elements = [(each - origin) // array["element_bytes"] if each else None for each in addresses]
    base = origin - origin % _BANK_ROW_BYTES
    number, (width, height, _) = request["block"], launch["grid"]
    return WarpRequest(
        name,
        _space(array),
        request["operation"],
        places.of(request["code"]),
        (number % width, number // width % height, number // (width * height)),
        request["warp"],
        request["width"],
        tuple(elements),
        tuple(each - base if each else None for each in addresses),
        request["cost"],
        request["ideal_cost"],
        request["cost"] >= WASTEFUL * request["ideal_cost"],
        tuple(trace_words.request_facts(name, array, request, elements)),
    )
