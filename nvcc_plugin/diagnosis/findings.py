"""Gathers the events of the CPU's checks into findings, one for each problem and line."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nvcc_plugin.diagnosis import finding_events
from nvcc_plugin.diagnosis.finding_events import FindingCount, Site
from nvcc_plugin.diagnosis.finding_words import word_finding
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.diagnosis.problems import PROBLEMS
from nvcc_plugin.program.events import Event, of_kind
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.source.project import Project

_USED = PROBLEMS["uninitialised"].kind
_UNUSED = PROBLEMS["uninitialised but unused"].kind


def read_findings(events: Sequence[Event], binary: Path, project: Project) -> tuple[Finding, ...]:
    found = [
        each
        for each in of_kind(events, finding_events.Finding)
        if each["is_thorough"] or PROBLEMS[each["problem"]].rank != "idiom"
    ]
    places = Places(binary, project, (site for each in found for site in _sites(each)))
    counts = {
        (each["process"], each["id"]): each["count"] for each in of_kind(events, FindingCount)
    }
    folded: dict[object, Finding] = {}
    possible_symptoms: set[object] = set()
    # The cure for a race between blocks also mends the same race within one, so it is the one told.
    for event in sorted(found, key=lambda event: not event.get("blocks_apart")):
        finding = word_finding(event, places)
        # An unrolled last warp is one idiom, though it takes a dozen pairs of lines.
        lines = frozenset({finding.place, finding.other_place})
        where = finding.allocation if event["problem"] == "lockstep" else lines
        key = (finding.kind, finding.kernel, where)
        count = counts.get((event["process"], event["id"]), 1)
        first = folded.get(key, replace(finding, count=0))
        severity = "error" if finding.severity == "error" else first.severity
        folded[key] = replace(first, severity=severity, count=first.count + count)
        if event["problem"] == "uninitialised" or PROBLEMS[event["problem"]].rank == "idiom":
            possible_symptoms.add(key)
    races = [each for each in folded.values() if each.kind.endswith(" race")]
    used = {(each.kernel, each.place) for each in folded.values() if each.kind == _USED}
    kept = [
        finding
        for known, finding in folded.items()
        if known not in possible_symptoms or not any(_is_part_of(race, finding) for race in races)
        if finding.kind != _UNUSED or (finding.kernel, finding.place) not in used
    ]
    return tuple(sorted(kept, key=lambda finding: finding.severity != "error"))


def _sites(event: finding_events.Finding) -> list[Site]:
    others = event.get("other_code"), event.get("allocated_at"), event.get("freed_at")
    return [event["code"], *filter(None, others)]


def _is_part_of(race: Finding, finding: Finding) -> bool:
    """A read that overtook its write is part of that race, as are a few equal values in one."""
    is_same_memory = (race.kernel, race.allocation) == (finding.kernel, finding.allocation)
    return is_same_memory and finding.place in (race.place, race.other_place)
