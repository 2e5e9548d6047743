"""Tells from the source when what the checks saw is no mistake."""

from nvcc_plugin.diagnosis import copy_sizes, finding_events, host_reads, lines, value_uses
from nvcc_plugin.diagnosis.effects import UNFETCHED
from nvcc_plugin.diagnosis.finding_words import array_name
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.results.place import Place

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
    if problem in ("leak", "leaks"):
        return "nb::" in place.text  # <notebook.h> keeps its arrays to the end.
    if problem in ("short copy", "short input", "short fill"):
        moved = copy_sizes.Moved(event["size"], event["limit"], event["item_bytes"])
        return not copy_sizes.has_wrong_size(place, places.folder, moved)
    if problem in UNFETCHED:
        array, is_passed_on = array_name(event, places), problem == "passed on unfetched"
        if problem == "left unfetched":
            return not host_reads.is_surely_awaited(place, array, places.folder)
        return not host_reads.is_awaited(place, array, places.folder, is_passed_on=is_passed_on)
    if problem == "unset constant":
        return lines.is_given_value(event["name"], place, places.folder)
    if problem in ("grid too small", "unread input"):
        return _is_meant_short(event, place, places)
    if problem == "uninitialised index":
        access = places.of(event.get("other_code", ()))
        return not (
            access and value_uses.is_index(event.get("array"), place, access, places.folder)
        )
    if problem == "uninitialised in test" and value_uses.is_only_chosen(
        event.get("array"), place, places.folder
    ):
        return True
    masks = event.get("masks", "").split()
    return _may_be_dropped(event) and value_uses.is_masked(place, places.folder, masks)


def _is_meant_short(event: finding_events.Finding, launch: Place, places: Places) -> bool:
    folder, allocation = places.folder, places.of(event.get("allocated_at", ()))
    if event["problem"] == "grid too small":
        if host_reads.is_only_freed(launch, array_name(event, places), folder):
            return True
        has_test = event.get("limit")
        if (
            allocation
            and not has_test
            and host_reads.is_launched_for_data(launch, allocation, folder)
        ):
            return True
    return host_reads.goes_on_after_grid(launch, folder)


def _may_be_dropped(event: finding_events.Finding) -> bool:
    if event["problem"] not in ("uninitialised", "uninitialised in test"):
        return event["problem"] == "absent lane"
    # In global memory --sanitize counts any such read, as a GPU's tool does.
    is_counted = event["is_sanitizing"] and event["memory"] != "shared"
    return not (is_counted or event["is_atomic"])
