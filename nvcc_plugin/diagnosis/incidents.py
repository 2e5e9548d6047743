"""Words what went wrong in one run: failed launches and calls, faults, and how it ended."""

import signal
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from nvcc_plugin.diagnosis import causes
from nvcc_plugin.diagnosis.cuda_errors import FailedLaunch, Status, faulted, not_launched
from nvcc_plugin.diagnosis.finding_events import Finding, Interrupted
from nvcc_plugin.diagnosis.lines import loop_around
from nvcc_plugin.diagnosis.places import Places, is_inside_guard
from nvcc_plugin.diagnosis.subject import Subject
from nvcc_plugin.errors import FailureKind
from nvcc_plugin.phrases import listed
from nvcc_plugin.program.events import (
    CallFailed,
    Crash,
    Ended,
    Error,
    Event,
    Failure,
    Fault,
    Fetched,
    HeapFull,
    LaunchFailed,
    Signal,
    Suspect,
    of_kind,
)
from nvcc_plugin.program.runner import Run
from nvcc_plugin.results.place import Place
from nvcc_plugin.vocabulary import terms, worded

Failed = TypeVar("Failed", bound=Failure)

_GUARD_CRASHED = (
    "It crashed inside the launch guard, which nvcc-plugin links into every program. Unless the "
    "program had damaged its memory before, that is our fault: $plain builds it without the guard."
)


def failures_of(run: Run, subject: Subject) -> list[str]:
    failures = _of_each_process(run, lambda events: _failures(events, subject, _is_parallel(run)))
    if run.timed_out_after:
        limit = f"{run.timed_out_after:g} s ({terms().timeout})"
        failures.append(f"The program timed out after {limit}, and was ended.")
        failures += (_whereabouts(each, subject) for each in of_kind(run.events, Interrupted)[:1])
    elif _ending_needs_words(run):
        failures.append(_ending(run.returncode, run.events, subject))
    unlaunched = (_sorted_by_fetching(each, LaunchFailed)[0] for each in _processes(run))
    if (run.output or run.is_attached) and any(unlaunched):
        failures.append("Do not trust the output above: it lacks the work of a kernel.")
    return failures


def kind_of_failure(run: Run) -> FailureKind:
    """For a run that has failures. A cause comes before the exit code that follows from it."""
    if run.timed_out_after:
        return "timeout"
    if of_kind(run.events, Fault):
        return "fault"
    if any(_sorted_by_fetching(each, LaunchFailed)[0] for each in _processes(run)):
        return "launch"
    return "fault" if run.returncode < 0 and run.returncode != -signal.SIGABRT else "exit"


def notices_of(run: Run, subject: Subject) -> list[str]:
    return _of_each_process(run, lambda events: _notices(events, subject))


def _thread_of(event: Fault | Interrupted) -> str:
    """Where many threads run as one, only their block is known."""
    thread = f", thread {tuple(event['thread'])}" if "thread" in event else ""
    return f"block {tuple(event['block'])}{thread}"


def _whereabouts(event: Interrupted, subject: Subject) -> str:
    place = _place_of(event["callers"], subject)
    loop = loop_around(place, subject.project.folder) if place else None
    where = f" in the loop at {loop.place}" if loop else f" at {place}" if place else ""
    summary = f"Kernel `{event['kernel']}` was still running{where}, in {_thread_of(event)}."
    return "\n".join([summary, *_quoted(loop.place if loop else place)])


def _processes(run: Run) -> Iterable[list[Event]]:
    processes: dict[str, list[Event]] = defaultdict(list)
    for event in run.events:
        processes[event["process"]].append(event)
    return processes.values()


def _is_parallel(run: Run) -> bool:
    return any(event.get("rank") for event in run.events)


def _of_each_process(run: Run, messages_of: Callable[[list[Event]], Iterable[str]]) -> list[str]:
    """Each message once, after the ranks that it is about."""

    def label(ranks: set[int]) -> str:
        numbers = ", ".join(map(str, sorted(ranks)))
        return f"Rank{'s' if len(ranks) > 1 else ''} {numbers}: " if ranks else ""

    is_parallel = _is_parallel(run)
    messages: dict[str, set[int]] = defaultdict(set)
    for events in _processes(run):
        rank = [events[0]["rank"]] if is_parallel and "rank" in events[0] else []
        for message in messages_of(events):
            messages[message].update(rank)
    return [label(ranks) + message for message, ranks in messages.items()]


def _ending_needs_words(run: Run) -> bool:
    if run.is_attached and (run.returncode > 0 or run.returncode == -signal.SIGPIPE):
        return False
    # The CPU target may stop at a fault, and its way of stopping is not the user's concern.
    stopped_at_fault = of_kind(run.events, Fault) and not of_kind(run.events, Ended)
    return bool(run.returncode and not stopped_at_fault)


def _ending(returncode: int, events: Sequence[Event], subject: Subject) -> str:
    if returncode > 0:
        return f"The program ended with exit code {returncode}."
    signals = of_kind(events, Signal)
    place = _place_of(signals[0]["code"], subject) if signals else None
    details = [event["detail"] for event in of_kind(events, Crash)]
    if signals and _crashed_in_guard(signals[0], subject):
        details.append(worded(_GUARD_CRASHED))
    if any(event["is_null_access"] for event in signals):
        details.append(causes.null_pointer_cause(place.text if place else ""))
    cause = details[0] if details else causes.signal_cause(-returncode, subject.platform)
    names = {each.value: each.name for each in signal.Signals}
    name = names.get(-returncode, f"signal {-returncode}")
    if place:
        return "\n".join([f"The program was ended by {name} at {place}.", *_quoted(place), cause])
    return f"The program was ended by {name}. {cause}".rstrip()


def _crashed_in_guard(event: Signal, subject: Subject) -> bool:
    return not subject.platform.is_simulated and is_inside_guard(subject.binary, event["code"])


def _place_of(callers: Sequence[int], subject: Subject) -> Place | None:
    return Places(subject.binary, subject.project, [callers]).of(callers)


def _quoted(place: Place | None) -> list[str]:
    return [f"{place.line:>6} | {place.text.strip()}"] if place and place.text else []


def _sorted_by_fetching(
    events: list[Event], kind: type[Failed]
) -> tuple[list[Failed], list[Failed]]:
    """The failures that were never fetched, and those that were."""
    fetched = {event["id"]: event["fetched"] for event in of_kind(events, Fetched)}
    failed = of_kind(events, kind)
    unfetched = [each for each in failed if not fetched.get(each["id"])]
    return unfetched, [each for each in failed if fetched.get(each["id"])]


def _failures(events: list[Event], subject: Subject, with_ending: bool) -> Iterator[str]:
    unfetched = _sorted_by_fetching(events, LaunchFailed)[0]
    yield from not_launched(map(_launch, unfetched), subject.platform)
    suspects = [event.get("kernel") for event in of_kind(events, Suspect)]
    for fault in of_kind(events, Fault):
        cause = causes.fault_cause(fault)
        if (full := of_kind(events, HeapFull)) and causes.is_null_access(fault):
            cause = f"It followed a null pointer. {causes.heap_cause(full[0])}"
        if any(each["is_fault"] for each in of_kind(events, Finding)):
            fault["callers"] = []  # The finding shows the line.
        yield "\n".join([*_fault(fault, suspects, subject), cause])
    if with_ending:
        yield from (_ending(each["code"], events, subject) for each in of_kind(events, Ended))


def _notices(events: list[Event], subject: Subject) -> Iterator[str]:
    platform, fetched = subject.platform, _sorted_by_fetching(events, LaunchFailed)[1]
    for failure in not_launched(map(_launch, fetched), platform):
        yield f"Note: {failure.splitlines()[0]} The program fetched this error."
    if not any(map(causes.is_null_access, of_kind(events, Fault))):
        yield from (f"Warning: {causes.heap_cause(each)}" for each in of_kind(events, HeapFull))
    explained = {event["code"] for event in of_kind(events, Fault)}
    # A missing GPU fails every call, and saying so once is enough.
    explained |= {e["code"] for e in of_kind(events, LaunchFailed) if _status(e).cause(platform)}
    calls: dict[tuple[int, str], list[CallFailed]] = defaultdict(list)
    for event in _sorted_by_fetching(events, CallFailed)[0]:
        if event["code"] not in explained or not _status(event).is_cudas:
            calls[event["code"], event.get("detail", "")].append(event)
    yield from (_failed_calls(alike, subject) for alike in calls.values())


def _failed_calls(alike: Sequence[CallFailed], subject: Subject) -> str:
    sites = [event.get("callers", ()) for event in alike]
    lines = map(Places(subject.binary, subject.project, sites).of, sites)
    places = list(dict.fromkeys(filter(None, lines)))
    where = f" at {listed(map(str, places))}" if places else ""
    status = _status(alike[0])
    cause = status.cause(subject.platform)
    if cause and len(places) > 1:  # It lies in the machine, so more lines would add nothing.
        places, where = places[:1], f", first at {places[0]}"
    names = listed(event.get("call", "a CUDA call") for event in alike)
    reason = f"{cause or f'{status.text}.'} {alike[0].get('detail', '')}".rstrip()
    quoted = (line for place in places for line in _quoted(place))
    return "\n".join([f"Warning: {names} failed{where} ({status}): {reason}", *quoted])


def _status(event: Error) -> Status:
    return Status(event["code"], event["name"], event["text"])


def _launch(event: LaunchFailed) -> FailedLaunch:
    shape = event["grid"], event["block"], event["shared"]
    return FailedLaunch(_status(event), event["kernel"], *shape, event.get("detail", ""))


def _fault(event: Fault, suspects: list[str | None], subject: Subject) -> list[str]:
    if "file" in event:
        place: Place | None = Place.at(event["file"], event["line"], subject.project.folder)
    else:
        place = _place_of(event.get("callers", ()), subject)
    where = f" at {place}" if place else ""
    if "block" in event:
        where += f" in {_thread_of(event)}"
    blamed = [event["kernel"]] if "kernel" in event else suspects
    return [faulted(_status(event), blamed, where), *_quoted(place)]
