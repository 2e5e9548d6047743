"""Says in words what the pictures of a trace show."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from nvcc_plugin.phrases import counted, listed
from nvcc_plugin.results.trace import Indices, subscript
from nvcc_plugin.targets.cpu.reports.trace_events import Runs, TraceArray, TraceRequest, TraceUse
from nvcc_plugin.vocabulary import terms

_RUNS_NAMED = 4


class Fact(NamedTuple):
    text: str
    is_warning: bool = False


def indices(runs: Runs, offset: int = 0) -> Indices:
    count, *bounds = runs
    shifted = [bound + offset for bound in bounds]
    return Indices(count, tuple(zip(shifted[::2], shifted[1::2], strict=True)))


def array_shape(array: TraceArray) -> tuple[int, ...]:
    row = math.prod(array["row_extents"])
    if array["count"] % row:
        return array["count"] // array["row_extents"][-1], array["row_extents"][-1]
    return array["count"] // row, *array["row_extents"]


def use_facts(name: str, array: TraceArray, use: TraceUse) -> Iterator[Fact]:
    """Shared memory is often padded and reused, so there only an overrun is a warning."""
    done = "written" if use["is_write"] else "read"
    is_output = bool(use["is_write"]) and not array["is_shared"]
    shape, first = array_shape(array), array["first_index"]
    untouched, several = indices(use["untouched"], first), indices(use["several"], first)
    if use["outside"][0]:
        yield Fact(_overrun(name, array, use), is_warning=True)
    if untouched.count:
        subject, is_one = _untouched(shape, use, untouched)
        is_sparse_tally = bool(use["atomic"][0])
        text = f"{subject} of `{name}` {'is' if is_one else 'are'} never {done}"
        yield Fact(f"{text}{_share(untouched, array)}.", is_output and not is_sparse_tally)
    touched = array["count"] - untouched.count
    if use["is_write"] and several.count:
        subject = f"{_elements(several, shape)} of `{name}` {_are(several)}"
        advice = f" {terms().sanitize} tells whether that is a race." if is_output else ""
        text = f"{subject} written by several threads{_share(several, array)}.{advice}"
        yield Fact(text, is_output)
    elif use["is_write"] and use["atomic"][0]:
        yield Fact(f"Several threads update {counted(use['atomic'][0], 'element')} atomically.")
    elif touched:
        yield Fact(_regular_use(use, touched, is_all=not untouched.count))


def _regular_use(use: TraceUse, touched: int, *, is_all: bool) -> str:
    subject = "Every element is" if is_all else f"{touched:,} elements are each"
    if touched == 1:
        subject = "It is" if is_all else "One element is"
    done = "written" if use["is_write"] else "read"
    times = use["accesses"] / touched
    if times == 1:
        return f"{subject} {done} once."
    often = f"{times:,.0f} times" if times.is_integer() else f"{times:,.1f} times on average"
    often = "twice" if times == 2 else often
    several = use["several"][0]
    who = "by several threads" if several == touched else "some by several threads"
    return f"{subject} {done} {often}, {who if several else 'by one thread'}."


def _overrun(name: str, array: TraceArray, use: TraceUse) -> str:
    count, lowest, highest = use["outside"]
    first = array["first_index"]
    span = f"index {lowest + first}"
    if lowest < highest:
        span = f"indices from {lowest + first} to {highest + first}"
    accesses = counted(count, "write" if use["is_write"] else "read")
    return (
        f"`{name}` has {counted(array['count'], 'element')}, and {accesses} "
        f"{'falls' if count == 1 else 'fall'} outside it, at {span}."
    )


def _untouched(shape: Sequence[int], use: TraceUse, untouched: Indices) -> tuple[str, bool]:
    """Whole rows and columns where they account for all, and whether the subject is singular."""
    rows, columns = indices(use["untouched_rows"]), indices(use["untouched_columns"])
    if len(shape) == 2 and rows.count < shape[0]:
        touched = (shape[0] - rows.count) * (shape[1] - columns.count)
        if touched + untouched.count == math.prod(shape):
            parts = [
                _named(*each) for each in (("row", rows), ("column", columns)) if each[1].count
            ]
            return " and ".join(parts).capitalize(), rows.count + columns.count == 1
    return _elements(untouched, shape), untouched.count == 1


def _elements(some: Indices, shape: Sequence[int]) -> str:
    return _named("Element", some, shape)


def _named(noun: str, some: Indices, shape: Sequence[int] = ()) -> str:
    runs = [
        _index(start, shape) + (f" to {_index(end - 1, shape)}" if end > start + 1 else "")
        for start, end in some.ranges[:_RUNS_NAMED]
    ]
    if some.count == 2 and some.is_whole:
        runs = [_index(each, shape) for run in some.ranges for each in range(*run)]
    if not some.is_whole or len(some.ranges) > _RUNS_NAMED:
        runs.append("others")
    return f"{noun}{'s' if some.count > 1 else ''} {listed(runs)}"


def _share(some: Indices, array: TraceArray) -> str:
    return f" ({some.count:,} of {counted(array['count'], 'element')})" if some.count > 1 else ""


def _are(some: Indices) -> str:
    return "is" if some.count == 1 else "are"


def _index(index: int, shape: Sequence[int]) -> str:
    return subscript(index, shape[1:]) if len(shape) > 1 else str(index)


def request_facts(
    name: str, array: TraceArray, request: TraceRequest, elements: Sequence[int | None]
) -> Iterator[str]:
    yield _lanes(name, array, request, [each for each in elements if each is not None])
    cost, ideal = request["cost"], request["ideal_cost"]
    if array["is_shared"] and cost == 1:
        yield "No two lanes want different words of one bank, so there is no bank conflict."
    elif array["is_shared"]:
        yield (
            "Lanes that want different words of one bank take turns, "
            f"so the request takes {cost} times as long as one with no conflict."
            if request["width"] <= 4
            else f"Lanes that want different words of one bank add {cost - 1} to its passes."
        )
    else:
        used = len(set(filter(None, request["addresses"]))) * request["width"]
        verdict = "It is coalesced." if cost <= ideal else _cure(request, used)
        yield (
            f"That moves {counted(cost, 'sector')}, or {32 * cost:,} bytes, of which {used} are "
            f"used. {verdict}"
        )
    places = list(filter(None, request["addresses"]))
    if request["operation"] == "atomic" and len(set(places)) < len(places):
        yield "Lanes that update the same element still take turns."


def _cure(request: TraceRequest, used_bytes: int) -> str:
    places, ideal = list(filter(None, request["addresses"])), request["ideal_cost"]
    if max(places) + request["width"] - min(places) == used_bytes:
        return f"They begin in the middle of a sector. Aligned to one, they would take {ideal}."
    return f"Side by side they would take {ideal}."


def _lanes(name: str, array: TraceArray, request: TraceRequest, elements: Sequence[int]) -> str:
    verb = {"load": "read", "store": "write", "atomic": "update"}[request["operation"]]
    shape = array_shape(array)

    def spelled(index: int) -> str:
        return f"`{name}{subscript(index, shape[1:])}`"

    if len(elements) == 1:
        return f"One lane {verb}s {spelled(elements[0])}."
    if len(set(elements)) == 1:
        return f"{len(elements)} lanes {verb} the same element, {spelled(elements[0])}."
    if len(set(elements)) < len(elements):
        span = f"from {spelled(min(elements))} to {spelled(max(elements))}"
        return f"{len(elements)} lanes {verb} {len(set(elements))} different elements, {span}."
    steps = {abs(after - before) for before, after in pairwise(elements)}
    spacing = ""
    if len(steps) == 1 and min(steps) > 1:
        spacing = f", {counted(min(steps), 'element')} apart"
    elif len(steps) > 1 and len(elements) > 3:
        spacing = ", at uneven steps"
    named = [*elements[:2], elements[-1]] if len(elements) > 2 else elements
    *others, last = map(spelled, named)
    wide = ""
    if request["width"] != array["element_bytes"]:
        preposition = "at" if request["width"] > array["element_bytes"] else "of"
        wide = f" {counted(request['width'], 'byte')} each {preposition}"
    link = " and so on to" if len(elements) > 3 else " and"
    return f"{len(elements)} lanes {verb}{wide} {', '.join(others)}{link} {last}{spacing}."
