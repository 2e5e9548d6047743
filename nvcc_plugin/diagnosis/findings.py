"""Gathers the events of the CPU's checks into findings, one for each problem and line."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.diagnosis import finding_events
from nvcc_plugin.diagnosis.excuses import is_excused
from nvcc_plugin.diagnosis.finding_events import FindingCount, Site
from nvcc_plugin.diagnosis.finding_words import word_finding
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.diagnosis.problems import PROBLEMS
from nvcc_plugin.program.events import Event, Fault, LaunchFailed, of_kind
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.source.project import Project

_USED = PROBLEMS["uninitialised"].kind
_UNUSED = PROBLEMS["uninitialised but unused"].kind
_PARTLY_COPIED = PROBLEMS["uninitialised copy"].kind
_UNWRITTEN = PROBLEMS["grid too small"].kind

# The compiler sees these, and the other checks say more if they see the same access.
_ROUGH_OVERRUNS = ("subscript", "local overrun")
_LESSER_SHORTFALLS = ("unread input", "never fetched", "short copy")


class _Found(NamedTuple):
    problem: str
    finding: Finding
    order: int


def read_findings(events: Sequence[Event], binary: Path, project: Project) -> tuple[Finding, ...]:
    """Causes come before their effects, and an effect that is surely one is left out."""
    found = _folded(events, binary, project)
    has_lost_kernel = bool(of_kind(events, LaunchFailed) or of_kind(events, Fault))
    kept = [
        each
        for each in found
        if not any(_follows_from(cause, each) for cause in found if cause is not each)
        if not (has_lost_kernel and each.finding.kind in (_UNWRITTEN, _PARTLY_COPIED))
    ]
    kept.sort(key=lambda each: (each.finding.severity != "error", _is_race(each), each.order))
    return tuple(each.finding for each in kept)


def _folded(events: Sequence[Event], binary: Path, project: Project) -> list[_Found]:
    counts = {
        (each["process"], each["id"]): each["count"] for each in of_kind(events, FindingCount)
    }
    found = [
        (order, each, count)
        for order, each in enumerate(of_kind(events, finding_events.Finding))
        if each["is_sanitizing"] or PROBLEMS[each["problem"]].rank != "idiom"
        if (count := counts.get((each["process"], each["id"]), 1))
    ]
    places = Places(binary, project, (site for _, each, _ in found for site in _sites(each)))
    folded: dict[object, _Found] = {}
    # The cure for a race between blocks also mends the same race within one, so it is the one told.
    for order, event, count in sorted(found, key=lambda each: not each[1].get("blocks_apart")):
        if is_excused(event, places):
            continue
        finding = word_finding(event, places)
        # An unrolled last warp is one idiom, though it takes a dozen pairs of lines.
        lines = frozenset({finding.place, finding.other_place})
        where = finding.allocation if event["problem"] == "lockstep" else lines
        key = (finding.kind, finding.kernel, where, event["problem"] in _ROUGH_OVERRUNS)
        first = folded.get(key, _Found(event["problem"], replace(finding, count=0), order))
        severity = "error" if finding.severity == "error" else first.finding.severity
        total = replace(first.finding, severity=severity, count=first.finding.count + count)
        folded[key] = first._replace(finding=total)
    return list(folded.values())


def _sites(event: finding_events.Finding) -> list[Site]:
    others = event.get("other_code"), event.get("allocated_at"), event.get("freed_at")
    return [event["code"], *filter(None, others)]


def _is_race(found: _Found) -> bool:
    return found.finding.kind.endswith("-memory race")


def _follows_from(cause: _Found, effect: _Found) -> bool:
    first, second = cause.finding, effect.finding
    is_same_memory = first.allocation == second.allocation
    if effect.problem == "never fetched":  # It is only a guess at why the program failed.
        return cause.problem != effect.problem or cause.order < effect.order
    if effect.problem == "unread input":
        is_of_output = first.kind == _UNWRITTEN and cause.problem not in _LESSER_SHORTFALLS
        is_same_launch = first.place == second.place
        return is_same_launch and (
            is_of_output or (cause.problem == effect.problem and cause.order < effect.order)
        )
    if second.kind == _USED and first.kind == _UNWRITTEN:
        return is_same_memory and cause.problem not in _LESSER_SHORTFALLS
    if second.kind == _PARTLY_COPIED:
        return first.kind == _UNWRITTEN and is_same_memory
    if first.kernel != second.kernel or not first.kernel:
        return False
    is_same_line = second.place in (first.place, first.other_place)
    if second.kind == _UNUSED and first.kind == _USED:
        return is_same_line
    if first.kind == second.kind == _USED:
        return is_same_memory and cause.order < effect.order
    if cause.problem == "new NaN":
        return effect.problem in ("new NaN", "cast of NaN") and cause.order < effect.order
    if effect.problem in _ROUGH_OVERRUNS:
        if cause.problem == "subscript":
            return effect.problem == "local overrun" or (
                is_same_memory and cause.order < effect.order
            )
        return is_same_line and cause.problem in ("out of bounds", "index overflow")
    # A read that overtook its write is part of that race, as are a few equal values in one.
    if _is_race(cause):
        is_symptom = second.kind == _USED or PROBLEMS[effect.problem].rank == "idiom"
        return is_symptom and is_same_memory and is_same_line
    if first.kind == "divergent barrier":
        lines = [each.line for each in (second.place, second.other_place) if each]
        is_across = first.place and lines and min(lines) <= first.place.line <= max(lines)
        return second.kind == _USED or (second.kind == "shared-memory race" and bool(is_across))
    # Threads past the end of one row are in the next, where they meet its own.
    is_overrun = cause.problem in ("out of bounds", "subscript")
    if is_overrun and _is_race(effect):
        return is_same_line and (is_same_memory or cause.problem == "subscript")
    # A value from nowhere may be anything.
    if cause.problem == "unset local" and second.kind.startswith("out-of-bounds"):
        return is_same_line and cause.order < effect.order
    return (
        first.kind == _USED and second.kind == "undefined conversion" and cause.order < effect.order
    )
