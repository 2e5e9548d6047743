"""The events that a program records through native/events.h."""

import json
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict, TypeVar, cast

from nvcc_plugin.errors import RunError
from nvcc_plugin.files import decoded
from nvcc_plugin.process import is_abandoned, locked
from nvcc_plugin.results.run import KernelLaunches, Triple
from nvcc_plugin.toolchain.symbols import kernel_names
from nvcc_plugin.vocabulary import worded

EVENTS_VARIABLE = "NVCC_PLUGIN_EVENTS"
NO_CHECKS_VARIABLE = "NVCC_PLUGIN_NO_CHECKS"
INTERACTIVE_VARIABLE = "NVCC_PLUGIN_INTERACTIVE"

USUAL_SEED = 1
UNCHECKED = {NO_CHECKS_VARIABLE: "1"}
"""The environment that turns off the CPU target's checks."""

_SENTINEL = ".intact"
_LOADING_VARIABLE = "CUDA_MODULE_LOADING"

Shape = tuple[str, Triple, Triple]
"""A kernel's name, grid and block."""


class Event(TypedDict):
    """Each kind is named as its `event` is: `LaunchFailed` for "launch_failed"."""

    event: str
    process: str
    rank: NotRequired[int]


class KernelEvent(Event):
    kernel: str
    symbol: str
    """The kernel's name as the program gave it."""
    grid: list[int]
    block: list[int]


class Launches(KernelEvent):
    count: int
    nanoseconds: list[int]
    bytes: int


class Error(Event):
    code: int
    name: str
    text: str
    detail: NotRequired[str]


class Failure(Error):
    id: int


class LaunchFailed(Failure, KernelEvent):
    shared: int


class CallFailed(Failure):
    call: NotRequired[str]
    callers: NotRequired[list[int]]
    """Addresses in the program, innermost first."""


class Fetched(Event):
    id: int
    fetched: int


class Suspect(Event):
    kernel: NotRequired[str]
    """Absent for the earlier ones, which there was no room to keep."""


class Fault(Error):
    kernel: NotRequired[str]
    file: NotRequired[str]
    line: int
    block: NotRequired[list[int]]
    thread: NotRequired[list[int]]
    callers: NotRequired[list[int]]


class Crash(Event):
    detail: str


class Signal(Event):
    is_null_access: int
    code: list[int]
    """Addresses in the program, innermost first."""


class HeapFull(Event):
    """malloc or new in a kernel returned null."""

    limit: int


class Coverage(Event):
    """The CPU's checks passed over some blocks. A process's last of these has its totals."""

    blocks: int
    unchecked: int


class InputEnded(Event):
    """The program tried to read past the end of its standard input."""


class StreamsOverlap(Event):
    """A timed kernel ran, or waited, while one of another stream did."""


class Ended(Event):
    code: int


Kind = TypeVar("Kind", bound=Event)


def of_kind(events: Iterable[Event], kind: type[Kind]) -> list[Kind]:
    name = re.sub(r"\B(?=[A-Z])", "_", kind.__name__).lower()
    return [cast(Kind, event) for event in events if event["event"] == name]


def shuffled(seed: int) -> dict[str, str]:
    """The environment in which the CPU target's blocks and warps run in another order."""
    return {"NVCC_PLUGIN_SHUFFLE": str(seed)}


def timing_environment(what: Literal["repeats", "kernels", "transfers", "trace"]) -> dict[str, str]:
    """Each includes the one before it. "repeats" is for runs that are also timed as a whole."""
    # Loading all of a library's kernels at the start would count towards the whole.
    is_left_alone = what == "repeats" or _LOADING_VARIABLE in os.environ
    loading = {} if is_left_alone else {_LOADING_VARIABLE: "EAGER"}
    return {"NVCC_PLUGIN_TIME_KERNELS": what, **UNCHECKED, **loading}


@contextmanager
def events_folder(parent: Path) -> Iterator[Path]:
    """A folder for EVENTS_VARIABLE. Raises `RunError` at the end if a program lost an event."""
    _remove_abandoned(parent)
    name, maker = tempfile.mkdtemp(prefix="events", dir=parent), os.getpid()
    try:
        sentinel = Path(name, _SENTINEL)
        with locked(Path(name)):
            sentinel.touch()
            yield Path(name)
            is_intact = sentinel.exists()
        if not is_intact:
            raise RunError(
                worded(
                    "The program could not record what its CUDA calls did, so a failure may have "
                    "gone unseen.\nCheck that $folder has free space, and that the program does "
                    "not run out of open files."
                )
            )
    finally:
        if os.getpid() == maker:  # A fork that exits must leave it to its parent.
            shutil.rmtree(name, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """Those of killed processes. One without its sentinel may be about to be locked."""
    for folder in parent.iterdir():
        is_ours = folder.name.startswith("events") and os.path.lexists(folder / _SENTINEL)
        if is_ours and is_abandoned(folder):
            shutil.rmtree(folder, ignore_errors=True)


def read_events(folder: Path) -> tuple[Event, ...]:
    files = (file for file in sorted(folder.iterdir()) if file.name != _SENTINEL)
    return parse_events({file.name: file.read_bytes() for file in files})


def parse_events(by_process: Mapping[str, bytes]) -> tuple[Event, ...]:
    """Every process's events in order, each with a readable "kernel"."""
    events: list[Any] = []
    for process, data in by_process.items():
        for line in data.splitlines():
            try:
                events.append({**json.loads(decoded(line)), "process": process})
            except json.JSONDecodeError:
                continue  # The program was killed in mid-write, which is reported by itself.
    named = [event for event in events if "kernel" in event]
    names = kernel_names({event["kernel"] for event in named})
    for event in named:
        event["symbol"] = event["kernel"]
        event["kernel"] = names[event["kernel"]]
    return tuple(events)


def triple(values: Sequence[int | str]) -> Triple:
    x, y, z = map(int, values)
    return x, y, z


def shape_of(event: KernelEvent) -> Shape:
    return event["kernel"], triple(event["grid"]), triple(event["block"])


def kernel_launches(
    events: Sequence[Event], repeats: Sequence[Event] = ()
) -> tuple[KernelLaunches, ...]:
    """One row for each kernel, grid and block, in the order of first launch.

    `repeats` are the events of further runs of the program, which add only their times.
    """
    counts: dict[Shape, int] = defaultdict(int)
    for each in of_kind(events, Launches):
        counts[shape_of(each)] += each["count"]
    own, repeated = _times(events), _times(repeats)
    return tuple(_row(shape, count, own[shape], repeated[shape]) for shape, count in counts.items())


def _times(events: Sequence[Event]) -> dict[Shape, list[float]]:
    times: dict[Shape, list[float]] = defaultdict(list)
    for each in of_kind(events, Launches):
        times[shape_of(each)] += [nanoseconds / 1e9 for nanoseconds in each["nanoseconds"]]
    return times


def _row(shape: Shape, count: int, own: list[float], repeated: list[float]) -> KernelLaunches:
    name, grid, block = shape
    if not own:
        return KernelLaunches(name, count, grid, block)
    from statistics import fmean, median  # Slow to import, and only timing needs it.

    times = own + repeated
    total = fmean(times) * len(own)
    return KernelLaunches(
        name, count, grid, block, median(times), min(times), total, len(own), len(times)
    )
