"""Tells from the source when what the checks saw is no mistake."""

from nvcc_plugin.diagnosis import finding_events, lines
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.source.tokens import tokenize

_SEEN_BY_COMPILER = (
    *("subscript", "local overrun", "cast out of range", "cast of NaN", "shift out of range"),
)


def is_excused(event: finding_events.Finding, places: Places) -> bool:
    problem, place = event["problem"], places.of(event["code"])
    if problem in _SEEN_BY_COMPILER and not places.exactly(event["code"]):
        return True  # A library knows what it is doing.
    if not place:
        return False
    if problem == "subscript":
        extents = lines.extents_of(event["type"])
        found = lines.subscript_at(place, event["column"], len(extents))
        # A struct's last member may have one element, and more room after it.
        return not extents or extents[0] <= 1 or bool(found and found.is_meant)
    if problem == "deep recursion":
        return lines.may_be_tail_call(place, places.folder)
    if problem == "leak":
        return "nb::" in place.text  # <notebook.h> keeps its arrays to the end.
    if problem == "short copy":
        return any(token.text == "sizeof" for token in tokenize(place.text))
    return _may_be_dropped(event) and lines.is_masked(place, places.folder)


def _may_be_dropped(event: finding_events.Finding) -> bool:
    if event["problem"] != "uninitialised":
        return event["problem"] == "absent lane"
    # In global memory --sanitize counts any such read, as a GPU's tool does.
    is_counted = event["is_sanitizing"] and event["memory"] != "shared"
    return not (is_counted or event["is_atomic"] or event["lacks_sizeof"])
