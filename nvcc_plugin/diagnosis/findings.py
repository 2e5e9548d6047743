"""Gathers the events of the CPU's checks into findings, one for each problem and line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nvcc_plugin.diagnosis import finding_events
from nvcc_plugin.diagnosis.effects import UNFETCHED, UNSET_READS, UNWRITTEN, Found, causes_first
from nvcc_plugin.diagnosis.excuses import is_excused
from nvcc_plugin.diagnosis.finding_events import FindingCount, Site
from nvcc_plugin.diagnosis.finding_words import word_finding
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.diagnosis.problems import PROBLEMS
from nvcc_plugin.program.events import CallFailed, Event, Fault, LaunchFailed, of_kind
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.source.project import Project

_ROUGH_OVERRUNS = ("subscript", "local overrun")
_FILLS = re.compile("cudaMem(cpy|set)")


def read_findings(events: Sequence[Event], binary: Path, project: Project) -> tuple[Finding, ...]:
    """Causes come before their effects, and an effect that is surely one is left out."""
    explained: set[str] = set()
    if of_kind(events, CallFailed):
        explained |= UNFETCHED
    if [*of_kind(events, LaunchFailed), *of_kind(events, Fault)]:
        explained |= {*UNWRITTEN, "uninitialised copy"}
    folded = _folded(_without_lost_work(events), binary, project)
    found = [each for each in folded if each.problem not in explained]
    return tuple(each.finding for each in causes_first(found))


def _without_lost_work(events: Sequence[Event]) -> list[Event]:
    """Memory stays unwritten when the launch or the copy that was to fill it has failed."""
    calls = (each for each in of_kind(events, CallFailed) if _FILLS.match(each.get("call", "")))
    failures = (*calls, *of_kind(events, LaunchFailed))
    first = min(map(events.index, failures), default=len(events))
    effects = [
        each
        for each in of_kind(events[first:], finding_events.Finding)
        if each["problem"] in UNSET_READS
        if each.get("memory") == "device" and not each["is_sanitizing"]
    ]
    return [each for each in events if each not in effects]


def _folded(events: Sequence[Event], binary: Path, project: Project) -> list[Found]:
    counts = {
        (each["process"], each["id"]): each["count"] for each in of_kind(events, FindingCount)
    }
    found = [
        (order, each, count)
        for order, each in enumerate(_as_they_arose(of_kind(events, finding_events.Finding)))
        if each["is_sanitizing"] or PROBLEMS[each["problem"]].rank != "idiom"
        if (count := counts.get((each["process"], each["id"]), 1))
    ]
    places = Places(binary, project, (site for _, each, _ in found for site in _sites(each)))
    folded: dict[object, Found] = {}
    # The cure for a race between blocks also mends the same race within one, so it is the one told.
    for order, event, count in sorted(found, key=lambda each: not each[1].get("blocks_apart")):
        if is_excused(event, places):
            continue
        finding = word_finding(event, places)
        # An unrolled last warp is one idiom, though it takes a dozen pairs of lines.
        lines = frozenset({finding.place, finding.other_place})
        where = finding.allocation if event["problem"] == "lockstep" else lines
        is_apart = event["problem"] in (*_ROUGH_OVERRUNS, *UNWRITTEN)
        key = (finding.kind, finding.kernel, where, is_apart and event["problem"])
        first = folded.get(key, Found(event["problem"], replace(finding, count=0), order))
        severity = "error" if finding.severity == "error" else first.finding.severity
        total = replace(first.finding, severity=severity, count=first.finding.count + count)
        folded[key] = first._replace(finding=total)
    return list(folded.values())


def _as_they_arose(events: Sequence[finding_events.Finding]) -> list[finding_events.Finding]:
    processes = list(dict.fromkeys(each["process"] for each in events))
    return sorted(
        events,
        key=lambda each: (
            processes.index(each["process"]),
            each.get("arose_after", each["id"]),
            each["id"],
        ),
    )


def _sites(event: finding_events.Finding) -> list[Site]:
    others = event.get("other_code"), event.get("allocated_at"), event.get("freed_at")
    return [event["code"], *filter(None, others)]
