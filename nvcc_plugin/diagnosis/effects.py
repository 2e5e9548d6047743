"""Says which findings only follow from others, and in which order the rest are best read."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from nvcc_plugin.diagnosis.problems import PROBLEMS
from nvcc_plugin.phrases import listed
from nvcc_plugin.results.findings import Finding


class Found(NamedTuple):
    problem: str
    finding: Finding
    order: int


def _of_kind(problem: str) -> set[str]:
    return {name for name, each in PROBLEMS.items() if each.kind == PROBLEMS[problem].kind}


UNFETCHED = {"never fetched", "passed on unfetched", "left unfetched"}
UNWRITTEN = _of_kind("grid too small")
_SHORTFALLS = UNWRITTEN - UNFETCHED - {"unread input", "short copy"}
_UNSET = _of_kind("uninitialised")
UNSET_READS = _UNSET - {"short input"}
_IDIOMS = {name for name, each in PROBLEMS.items() if each.rank == "idiom"}
_OVERRUNS = {"out of bounds", "subscript", "local overrun", "invalid address", "index below zero"}
_BARRIERS = _of_kind("skipped barrier")

_Condition = Callable[[Found, Found], bool]


def _earlier(cause: Found, effect: Found) -> bool:
    return cause.order < effect.order


def _same_memory(cause: Found, effect: Found) -> bool:
    return cause.finding.allocation == effect.finding.allocation


def _same_kernel(cause: Found, effect: Found) -> bool:
    return bool(cause.finding.kernel) and cause.finding.kernel == effect.finding.kernel


def _same_line(cause: Found, effect: Found) -> bool:
    return effect.finding.place in (cause.finding.place, cause.finding.other_place)


def _shares_memory_or_line(cause: Found, effect: Found) -> bool:
    other = effect.finding.other_place
    is_on_line = other is not None and other in (cause.finding.place, cause.finding.other_place)
    return _same_memory(cause, effect) or _same_line(cause, effect) or is_on_line


def _is_warning(_: Found, effect: Found) -> bool:
    """What fails a run, as every bug does under --sanitize, is told in full."""
    return effect.finding.severity == "warning"


def _in_global_memory(_: Found, effect: Found) -> bool:
    return "device memory" in (effect.finding.allocation or "")


def _across_barrier(barrier: Found, race: Found) -> bool:
    lines = [each.line for each in (race.finding.place, race.finding.other_place) if each]
    place = barrier.finding.place
    return bool(place and lines and _is_shared(race) and min(lines) <= place.line <= max(lines))


def _is_shared(found: Found) -> bool:
    return "shared memory" in (found.finding.allocation or "")


class _Rule(NamedTuple):
    causes: Collection[str]
    effects: Collection[str]
    conditions: Sequence[_Condition] = ()


_RULES = (
    # These are only guesses at why the program failed.
    _Rule(PROBLEMS.keys() - UNFETCHED - _IDIOMS, UNFETCHED),
    _Rule({"never fetched"}, {"passed on unfetched"}),
    _Rule({"never fetched"}, {"never fetched"}, [_earlier]),
    _Rule({"passed on unfetched"}, {"passed on unfetched"}, [_earlier]),
    # A launch that stops short does so in all of its arrays.
    _Rule(_SHORTFALLS, {"unread input"}, [_same_line]),
    _Rule(_SHORTFALLS, _SHORTFALLS, [_same_line, _earlier]),
    _Rule({"short input"}, UNSET_READS, [_same_memory]),
    _Rule(_SHORTFALLS, UNSET_READS, [_same_memory, _earlier]),
    # Of an array that was to be filled first, a kernel may well leave some elements alone.
    _Rule(UNSET_READS, _SHORTFALLS, [_same_memory, _earlier]),
    _Rule(UNWRITTEN, {"uninitialised copy"}, [_same_memory]),
    _Rule(_UNSET, {"uninitialised but unused"}, [_same_kernel, _same_line]),
    _Rule(_UNSET, _UNSET, [_same_kernel, _same_memory, _earlier]),
    _Rule({"new NaN"}, {"new NaN", "cast of NaN"}, [_same_kernel, _earlier]),
    # The compiler sees these, and the other checks say more if they see the same access.
    _Rule({"subscript"}, {"local overrun"}, [_same_kernel]),
    _Rule({"subscript"}, {"subscript"}, [_same_kernel, _same_memory, _earlier]),
    _Rule(
        {"out of bounds", "index overflow"},
        {"subscript", "local overrun"},
        [_same_kernel, _same_line],
    ),
    _Rule({"index below zero"}, {"subscript"}, [_same_kernel, _same_line]),
    # A read that overtook its write is part of that race, as are a few equal values in one.
    _Rule({"race"}, _UNSET | _IDIOMS, [_same_kernel, _same_memory, _same_line]),
    _Rule(_BARRIERS, _UNSET, [_same_kernel]),
    _Rule(_BARRIERS, {"race"}, [_same_kernel, _across_barrier]),
    # Threads past the end of one row are in the next, where they meet its own.
    _Rule({"out of bounds"}, {"race"}, [_same_kernel, _same_line, _same_memory]),
    _Rule({"subscript"}, {"race"}, [_same_kernel, _same_line]),
    # Blocks whose index lacks blockIdx meet in the part of the array that they do reach.
    _Rule({"index stops short", "blocks overlap"}, {"race"}, [_same_memory, _is_warning]),
    # What was written beside an array is missing in it.
    _Rule({"out of bounds"}, _UNSET, [_same_kernel, _same_memory, _earlier, _is_warning]),
    # One missing test, barrier or copy shows on many lines.
    *(
        _Rule({each}, {each}, [_same_kernel, _earlier, _is_warning])
        for each in ("out of bounds", "subscript", "skipped barrier")
    ),
    _Rule({"race"}, {"race"}, [_same_kernel, _shares_memory_or_line, _earlier, _is_warning]),
    _Rule(_UNSET, UNSET_READS, [_in_global_memory, _same_memory, _earlier, _is_warning]),
    # A value from nowhere may be anything.
    _Rule({"unset local"}, _OVERRUNS, [_same_kernel, _same_line, _earlier]),
    _Rule(_UNSET, _of_kind("cast of NaN"), [_same_kernel, _earlier]),
)


def causes_first(found: Sequence[Found]) -> list[Found]:
    """Without those that surely follow from another, whose place in the order that one takes."""
    kept = [
        _standing_for(each, [other for other in found if _follows(each, other)])
        for each in _roots(found)
    ]

    has_error = any(each.finding.severity == "error" for each in kept)

    def place(each: Found) -> tuple[bool, bool, int]:
        is_minor = has_error and PROBLEMS[each.problem].rank != "bug"
        return is_minor, any(_may_cause_race(other, each) for other in kept), each.order

    return sorted(kept, key=place)


def _standing_for(root: Found, effects: Sequence[Found]) -> Found:
    """A kernel's later overruns mostly share the first one's cause, but may have their own."""
    finding = root.finding
    others = [
        str(each.finding.place)
        for each in sorted(effects, key=lambda each: each.order)
        if each.problem == root.problem and each.problem in _OVERRUNS
        if each.finding.place not in (None, finding.place) and _is_warning(root, each)
    ]
    if others:
        also = f"The kernel also goes out of bounds at {listed(others)}."
        finding = replace(finding, message=f"{finding.message} {also}")
    return Found(root.problem, finding, min(each.order for each in (root, *effects)))


def _roots(found: Sequence[Found]) -> list[Found]:
    """Each of the others follows from one of these, even if the rules lead round in a circle."""
    roots = [each for each in found if not any(_follows(c, each) for c in found if c is not each)]
    rest = sorted((each for each in found if each not in roots), key=lambda each: each.order)
    causes = list(roots)
    while rest:
        if not causes:
            causes.append(rest.pop(0))
            roots += causes
        cause = causes.pop()
        causes += [each for each in rest if _follows(cause, each)]
        rest = [each for each in rest if each not in causes]
    return roots


def _follows(cause: Found, effect: Found) -> bool:
    return any(
        all(holds(cause, effect) for holds in rule.conditions)
        for rule in _RULES
        if cause.problem in rule.causes and effect.problem in rule.effects
    )


def _may_cause_race(cause: Found, race: Found) -> bool:
    """A wrong index often meets another thread's element before it leaves its array.

    But a race in shared memory comes first, if all else is about global memory.
    """
    if race.problem != "race" or cause.problem == "race" or cause.problem in _IDIOMS:
        return False
    is_of_index = cause.problem in _OVERRUNS and _same_kernel(cause, race)
    if not is_of_index:
        return cause.problem in _BARRIERS or (cause.problem in _SHORTFALLS and not _is_shared(race))
    return not _is_shared(race) or _is_shared(cause) or cause.problem == "subscript"
