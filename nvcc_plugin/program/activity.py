"""Gathers the times that a program recorded of its own launches and transfers."""

from collections import defaultdict
from collections.abc import Sequence

from nvcc_plugin.program.events import Event, KernelEvent, Launches, of_kind, triple
from nvcc_plugin.results.activity import Step, Total
from nvcc_plugin.toolchain.symbols import demangle

_LEGACY_STREAM = 1
_DEFAULT, _FIRST_CREATED = 7, 13
"""The numbers that nvprof usually gives to streams."""


class Transfers(Launches):
    """Its "kernel" is the kind of transfer."""


class Traced(KernelEvent):
    stream: int
    start: int
    nanoseconds: int
    bytes: int


def totals(events: Sequence[Event]) -> list[Total]:
    """The longest first."""
    groups = defaultdict(list)
    demangle({each["symbol"] for each in of_kind(events, Launches)})  # In one call.
    for each in (*of_kind(events, Launches), *of_kind(events, Transfers)):
        groups[_name(each)].append(each)
    rows = [
        Total(
            name,
            sum(each["count"] for each in group),
            [nanoseconds / 1e9 for each in group for nanoseconds in each["nanoseconds"]],
            sum(each["bytes"] for each in group) if _is_transfer(group[0]) else None,
        )
        for name, group in groups.items()
    ]
    return sorted(rows, key=lambda row: sum(row.seconds), reverse=True)


def timeline(events: Sequence[Event]) -> list[Step]:
    traced = sorted(of_kind(events, Traced), key=lambda each: each["start"])
    others = dict.fromkeys(each["stream"] for each in traced if each["stream"] > _LEGACY_STREAM)
    numbers = {stream: number for number, stream in enumerate(others, _FIRST_CREATED)}
    return [
        Step(
            _name(each),
            (each["start"] - traced[0]["start"]) / 1e9,
            each["nanoseconds"] / 1e9,
            None if _is_transfer(each) else triple(each["grid"]),
            None if _is_transfer(each) else triple(each["block"]),
            each["bytes"],
            numbers.get(each["stream"], _DEFAULT),
        )
        for each in traced
    ]


def _is_transfer(event: KernelEvent) -> bool:
    return not any(event["grid"])


def _name(event: KernelEvent) -> str:
    """A kernel's has its parameters, as NVIDIA's tools give it."""
    if _is_transfer(event):
        return f"[CUDA {event['kernel']}]"
    signature = demangle([event["symbol"]])[event["symbol"]]
    return event["kernel"] if signature == event["symbol"] else signature.replace("()", "(void)")
