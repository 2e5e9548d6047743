"""Lays a run's commands out in time, by CUDA's rules of order and the cost model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NotRequired, cast

from nvcc_plugin.diagnosis import cost_model
from nvcc_plugin.diagnosis.overlap import overlap_advice
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.program.events import Event, KernelEvent, Shape, shape_of
from nvcc_plugin.program.runner import Run, Runner
from nvcc_plugin.results.place import Place
from nvcc_plugin.results.profile import KernelProfile, Profile, Work

ENVIRONMENT = {"NVCC_PLUGIN_TIMELINE": "1"}

# What PCI Express 3 usually carries, and the time that a call or a launch takes.
_BYTES_PER_SECOND = {"pinned": 12e9, "pageable": 6e9, "device": cost_model.MEMORY_BYTES_PER_SECOND}
_CALL_SECONDS = 2e-6


class HostWaited(Event):
    after: list[int]
    """The numbers of the latest commands that had to end first."""
    code: list[int]


class Command(HostWaited):
    number: int
    stream: int
    kernel: NotRequired[str]
    call: NotRequired[str]
    bytes: NotRequired[int]
    source: NotRequired[str]
    destination: NotRequired[str]


@dataclass(frozen=True)
class _Placed:
    work: Work
    """Its start and end are still in seconds."""
    after: Sequence[int]
    share: float
    """Of its engine: small kernels run side by side."""


def with_timeline(profile: Profile, run: Run, runner: Runner) -> Profile:
    events = [cast(Command, e) for e in run.events if e["event"] in ("command", "host_waited")]
    events = [each for each in events if each["process"] == events[0]["process"]]
    places = Places(runner.binary, runner.project, (each["code"] for each in events))
    schedule = _Schedule({(each.name, each.grid, each.block): each for each in profile.kernels})
    for event in events:
        (schedule.add if event["event"] == "command" else schedule.wait)(
            event, places.of(event["code"])
        )
    placed = schedule.placed
    first = min((each.work.start for each in placed.values()), default=0)
    length = max((each.work.end for each in placed.values()), default=0) - first
    timeline = tuple(
        replace(
            each.work,
            start=(each.work.start - first) / length,
            end=(each.work.end - first) / length,
        )
        for each in placed.values()
    )
    is_cut = any(each["event"] == "timeline_cut" for each in run.events)
    return replace(
        profile,
        timeline=timeline,
        advice=(
            *profile.advice,
            *overlap_advice(timeline, _dividers(placed), schedule.needless_waits),
        ),
        notes=(*profile.notes, *[f"The timeline ends after {len(timeline):,} commands."] * is_cut),
    )


class _Schedule:
    def __init__(self, kernels: Mapping[Shape, KernelProfile]) -> None:
        self.placed: dict[int, _Placed] = {}
        self.needless_waits: list[Place] = []
        self._kernels = kernels
        self._streams = {0: 0}
        self._host = 0.0
        self._running: dict[str, list[_Placed]] = {}
        self._end = 0.0
        self._busy: set[int] = set()
        """The streams, but for the default one, that have had work since the device was idle."""
        self._last_wait: tuple[Place, int] | None = None

    def wait(self, event: HostWaited, place: Place | None) -> None:
        self._host = max(self._host, self._end_of(event["after"]))
        if self._host < self._end:
            return
        # A wait between rounds, in each of which several streams work, is as it should be.
        latest = self.placed.get(max(event["after"], default=0))
        if place and latest and not latest.work.is_pageable and self._busy == {latest.work.stream}:
            self._last_wait = place, latest.work.stream
        self._busy.clear()

    def add(self, event: Command, place: Place | None) -> None:
        stream = self._streams.setdefault(event["stream"], len(self._streams))
        self._judge_last_wait(stream)
        kind, name, seconds, share = self._describe(event)
        self._host += _CALL_SECONDS
        start = self._earliest(kind, max(self._host, self._end_of(event["after"])), share)
        is_pageable = "pageable" in (event.get("source"), event.get("destination"))
        work = Work(
            *(name, stream, kind, start, start + _CALL_SECONDS + seconds, None, event.get("bytes")),
            is_pageable=is_pageable,
            file=place.file if place else None,
            line=place.line if place else None,
        )
        self.placed[event["number"]] = placed = _Placed(work, event["after"], share)
        self._running[kind] = [
            *(e for e in self._running.get(kind, ()) if e.work.end > start),
            placed,
        ]
        self._end = max(self._end, work.end)
        self._busy |= {stream} - {0}
        if is_pageable:
            self._host = work.end

    def _judge_last_wait(self, stream: int) -> None:
        if self._last_wait:
            place, awaited = self._last_wait
            if stream not in (0, awaited):
                self.needless_waits.append(place)
        self._last_wait = None

    def _end_of(self, numbers: Sequence[int]) -> float:
        return max(
            (self.placed[each].work.end for each in numbers if each in self.placed), default=0
        )

    def _earliest(self, kind: str, start: float, share: float) -> float:
        """An engine takes its work in the order of issue, where that is ready."""
        running = self._running.get(kind, [])
        for moment in sorted(
            {start, *(each.work.end for each in running if each.work.end > start)}
        ):
            if share + sum(each.share for each in running if each.work.end > moment) <= 1:
                return moment
        return start

    def _describe(
        self, event: Command
    ) -> tuple[Literal["kernel", "to device", "to host", "other"], str, float, float]:
        if "kernel" in event:
            kernel = self._kernels.get(shape_of(cast(KernelEvent, event)))
            cycles = (kernel and kernel.model_cycles) or 0
            share = math.prod(kernel.grid) / cost_model.MULTIPROCESSORS if kernel else 1
            return "kernel", event["kernel"], cycles / cost_model.CYCLES_PER_SECOND, min(share, 1)
        source, destination = event.get("source", "device"), event.get("destination", "device")
        seconds = event["bytes"] / min(_BYTES_PER_SECOND[source], _BYTES_PER_SECOND[destination])
        if (source == "device") == (destination == "device"):
            return "other", event["call"], seconds, 1
        return "to host" if source == "device" else "to device", event["call"], seconds, 1


def _dividers(placed: Mapping[int, _Placed]) -> list[Work]:
    """Work in the default stream that waits for other streams' work, before more of theirs."""
    in_others = [number for number, each in placed.items() if each.work.stream]
    return [
        each.work
        for number, each in placed.items()
        if not each.work.stream and in_others and in_others[0] < number < in_others[-1]
        if any(placed[earlier].work.stream for earlier in each.after if earlier in placed)
    ]
