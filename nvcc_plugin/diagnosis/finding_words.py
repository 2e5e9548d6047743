"""Puts one event of the CPU's checks into words."""

import math
import re

from nvcc_plugin.diagnosis import finding_events
from nvcc_plugin.diagnosis.effects import UNFETCHED
from nvcc_plugin.diagnosis.lines import extents_of, is_set_before_barrier, loop_around, subscript_at
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.diagnosis.problems import PROBLEMS
from nvcc_plugin.program.events import triple
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.results.place import Place
from nvcc_plugin.results.run import Triple
from nvcc_plugin.results.trace import subscript
from nvcc_plugin.toolchain.symbols import kernel_names

_ALLOCATING_CALL = re.compile(r"(cuda(?:Malloc|HostAlloc)\w*)\s*\([^,&]*&\s*([\w.>-]+)\)*\s*,")
_TYPE = re.compile(r"^'(?:const )?(?:struct )?|'.*")
_MEMORY_FROM = {
    "cudaMallocManaged": "managed",
    "cudaMallocHost": "pinned",
    "cudaHostAlloc": "pinned",
}

_MEMORY = {
    "device": "device memory",
    "managed": "managed memory",
    "pinned": "pinned host memory",
    "registered": "registered host memory",
    "symbol": "device memory",
    "heap": "the device's heap",
    "shared": "shared memory",
    "local": "local memory",
    "host": "host memory from malloc or new",
}


def _is_error(event: finding_events.Finding) -> bool:
    """With no flag, only what a GPU is sure to fault on."""
    is_bug = PROBLEMS[event["problem"]].rank == "bug"
    return bool(event["is_fault"] or (is_bug and event["is_sanitizing"]))


def word_finding(event: finding_events.Finding, places: Places) -> Finding:
    place = places.of(event["code"])
    if event["problem"] == "plain spin" and place:
        loop = loop_around(place, places.folder)
        if loop and loop.is_counted:
            event, place = {**event, "problem": "endless loop"}, loop.place
    problem = PROBLEMS[event["problem"]]
    facts = _facts(event, places)
    if event["problem"] == "subscript":
        facts |= _subscript_facts(event, place)
    is_in_kernel = "kernel" in event
    return Finding(
        "error" if _is_error(event) else "warning",
        problem.kind.format_map(facts),
        problem.message.format_map(facts),
        event.get("kernel"),
        place,
        triple(event["block"]) if is_in_kernel else None,
        _coordinates(event["thread"], event["block_size"]) if is_in_kernel else None,
        str(facts["declared"]) if "declared" in facts else _allocation(event, places),
        None
        if event["problem"] in ("index overflow", "clock before wait", *UNFETCHED)
        else places.of(event.get("other_code", ())),
    )


def _facts(event: finding_events.Finding, places: Places) -> dict[str, object]:
    is_shared = event.get("memory") == "shared"
    verb = (
        "atomically updates" if event["is_atomic"] else "writes" if event["is_write"] else "reads"
    )
    other_verb = "writes" if event.get("other_is_write") else "reads"
    freed_at = places.of(event.get("freed_at", ()))
    return {
        **event,
        **(_result_facts(event, places) if "item_bytes" in event and "kernel" not in event else {}),
        **(_stream_facts(event, places) if "other_work" in event else {}),
        **(_value_facts(event, places) if "type" in event else {}),
        "verb": verb,
        "access": "write" if event["is_write"] else "read",
        "does": f"{verb} {_bytes(event['size'])}",
        "touches": f"{verb} {_touched(event)}",
        "address": hex(event["address"] % 2**64),
        "space": "shared" if is_shared else "global",
        "threads": math.prod(event.get("block_size", ())),
        "lane": event["thread"] % 32,
        "amount": _bytes(event["size"]),
        "freed": f" at {freed_at}" if freed_at else "",
        "overrun": _overrun(event),
        "other": _other_thread(event),
        "other_did": "atomically updates" if event.get("other_is_atomic") else other_verb,
        "order": _how_to_order(event, places),
        "initialise": _how_to_initialise(event, places),
    }


def _how_to_initialise(event: finding_events.Finding, places: Places) -> str:
    if event.get("memory") == "local":
        place = places.of(event["code"])
        if place and is_set_before_barrier(event["name"], place, places.folder):
            return (
                f"Each thread has its own `{event['name']}`: if the block is to share it, declare "
                "it __shared__. Otherwise give it a value where it is declared."
            )
        return "A local variable starts with an arbitrary value: give it one where it is declared."
    # Had another thread written it later, that would be told as a race.
    if event.get("memory") == "shared":
        return (
            "Shared memory starts with arbitrary values in each block. Set every element that is "
            "read, before a __syncthreads(): a thread with no data stores 0 or a neutral value."
        )
    if event.get("pitch") and event["offset"] % event["pitch"] >= event["row_bytes"]:
        return (
            f"That is the padding after a row: each has {_bytes(event['row_bytes'])}, and they "
            f"lie {_bytes(event['pitch'])} apart. Step from row to row by the pitch, in bytes."
        )
    return "New device memory holds arbitrary values: copy to it or clear it first."


def _result_facts(event: finding_events.Finding, places: Places) -> dict[str, object]:
    name = array_name(event, places)
    array = f"`{name}`" if name else "this array"
    unit, size = ("element", event["item_bytes"]) if event["item_bytes"] else ("word", 4)
    count, first = event["size"], event["offset"] // size
    amount = unit if count == 1 else f"{count:,} {unit}s"
    elements = f"the {'last' if first else 'first'} {amount} of {array}"
    is_within = (first + count) * size < event["bytes"] - event["pitch"] + event["row_bytes"]
    if event["problem"] == "index scrambled" or (first and is_within):
        elements = f"{amount} of {array}, from index {first:,} on,"
    highest = int(event.get("value", 0))
    reach = (
        f"Its test allows {event.get('limit'):,} indices, but none gets past {highest:,}. "
        if event.get("limit")
        else ""
    )
    kernel = event.get("work", "") if event.get("work_is_kernel") else ""
    return {
        "array": array,
        "elements": elements.rstrip(","),
        "reach": reach,
        "count": f"{event.get('limit', 0):,}",
        "sizeof": "is a sizeof missing" if count == event.get("limit") else "is its sizeof right",
        "them": "it" if count == 1 else "them",
        "producer": kernel and kernel_names({kernel})[kernel],
    }


def _converted_on_gpu(event: finding_events.Finding) -> str:
    """By the PTX manual's rules for `cvt`. A narrow type is reached by way of 32 bits."""
    is_unsigned, is_narrow = "unsigned" in event["type"], re.search("char|short", event["type"])
    if "value" not in event:
        is_wide = event["limit"] == 64 or "long" in event["type"]
        return "a value with only its top bit set" if is_wide and not is_narrow else "0"
    if event["value"].startswith("-") and is_unsigned:
        return "0"
    if is_narrow:
        return "only the low bits"
    return f"the type's {'lowest' if event['value'].startswith('-') else 'highest'} value"


def _value_facts(event: finding_events.Finding, places: Places) -> dict[str, object]:
    elsewhere = places.of(event.get("other_code", ()))
    return {
        "type": _TYPE.sub("", event["type"]),
        "on_gpu": _converted_on_gpu(event),
        "where": f" at {elsewhere}" if elsewhere and elsewhere != places.of(event["code"]) else "",
    }


def _subscript_facts(event: finding_events.Finding, place: Place | None) -> dict[str, object]:
    extents = extents_of(event["type"]) or [0]
    found = place and subscript_at(place, event["column"], len(extents))
    return {
        **({"declared": f"the array `{found.array}`"} if found else {}),
        "extent": extents[0],
        "axis": f"{'a row of ' * found.is_row}`{found.array}`" if found else "an array",
        "access": ("write" if found.is_write else "read") if found else "index",
    }


def _stream_facts(event: finding_events.Finding, places: Places) -> dict[str, object]:
    place = places.of(event["code"])
    other_place = places.of(event["other_code"])
    array = array_name(event, places)
    return {
        "host": place or "the program",
        "later": _work(event.get("work", ""), event.get("work_is_kernel", 0), place),
        "earlier": _work(event["other_work"], event["other_work_is_kernel"], other_place),
        "uses": "writes" if event["is_write"] else "reads",
        "using": "writing" if event["other_is_write"] else "reading",
        "array": f"`{array}`" if array else "this memory",
        "wait": (
            "cudaDeviceSynchronize()"
            if event["other_is_in_default_stream"]
            else "cudaStreamSynchronize on its stream, or cudaDeviceSynchronize(),"
        ),
        "why": (
            "The default stream and a cudaStreamNonBlocking one do not wait for each other."
            if event["is_in_default_stream"] or event["other_is_in_default_stream"]
            else "They are in different streams."
        ),
    }


def _work(name: str, is_kernel: int, place: Place | None) -> str:
    subject = f"kernel `{kernel_names({name})[name]}`" if is_kernel else name
    return f"{subject} ({place})" if place else subject


def array_name(event: finding_events.Finding, places: Places) -> str | None:
    if "name" in event:
        return event["name"]
    place = places.of(event.get("allocated_at", ()))
    calls = _ALLOCATING_CALL.findall(place.text) if place else []
    names = [name for call, name in calls if _MEMORY_FROM.get(call, "device") == event["memory"]]
    return names[0] if len(names) == 1 else None


def _is_one_element(event: finding_events.Finding) -> bool:
    return (
        event.get("element_bytes") == event["size"] and event["array_offset"] % event["size"] == 0
    )


def _touched(event: finding_events.Finding) -> str:
    """The element as the source would name it, where the array's type is known."""
    if "array" not in event or "kernel" not in event:
        return f"{_bytes(event['size'])} at offset {event.get('offset', 0)}"
    index = event["array_offset"] // event["element_bytes"]
    is_scalar = "name" in event and event["bytes"] == event["element_bytes"] and index == 0
    indices = "" if is_scalar else subscript(index, list(filter(None, event["row_extents"])))
    element = f"`{event['array']}{indices}`"
    if _is_one_element(event):
        return element
    link = "of" if event["size"] < event["element_bytes"] else "at"
    return f"{_bytes(event['size'])} {link} {element}"


def _overrun(event: finding_events.Finding) -> str:
    offset = event.get("offset", 0)
    if _is_one_element(event) and "kernel" in event and offset >= event["bytes"]:
        count = event["bytes"] // event["size"]
        return f"which is past the end of its {count:,} element{'' if count == 1 else 's'}"
    if offset < 0:
        return f"{_bytes(-offset)} before the start"
    return f"reaching {_bytes(offset + event['size'] - event.get('bytes', 0))} past the end"


def _other_thread(event: finding_events.Finding) -> str:
    if "other_thread" not in event:
        return ""
    thread = f"thread {_coordinates(event['other_thread'], event['block_size'])}"
    if not event["blocks_apart"]:
        return thread
    (x, y, z), (width, height, _) = event["block"], event["grid"]
    index = x + width * (y + height * z) + event["blocks_apart"]
    return f"{thread} of block {_coordinates(index, event['grid'])}"


def _how_to_order(event: finding_events.Finding, places: Places) -> str:
    is_beside_atomic = event["is_atomic"] or event.get("other_is_atomic")
    is_one_store = event["is_write"] and event["code"] == event.get("other_code")
    if is_one_store and not event.get("blocks_apart"):
        return (
            "Any one of their values may stay. Let only one thread write, give each its own "
            "element, or use atomic functions. If they come in different turns of a loop, put "
            "__syncthreads() between the turns."
        )
    if not event.get("blocks_apart"):
        alternative = "" if is_beside_atomic else ", or use atomic functions"
        return f"Put __syncthreads() between them{alternative}."
    if is_beside_atomic:
        return (
            "Blocks cannot wait for each other: set the value before the launch, as with "
            "cudaMemset, and read the result after the kernel has ended."
        )
    if places.of(event["code"]) == places.of(event["other_code"]):
        return (
            "Blocks cannot wait for each other. If each element is meant for one thread, check "
            "the index and its step. Otherwise use atomic functions, or a second kernel."
        )
    return "Blocks cannot wait for each other: use atomic functions, or a second kernel."


def _allocation(event: finding_events.Finding, places: Places) -> str | None:
    if "memory" not in event:
        return None
    memory = _MEMORY[event["memory"]]
    if "name" in event:
        return f"`{event['name']}`, {_bytes(event['bytes'])} of {memory}"
    if event["memory"] == "shared":
        return f"{_bytes(event['bytes'])} of dynamic shared memory, as given at the launch"
    place = places.of(event["allocated_at"])
    return f"{_bytes(event['bytes'])} of {memory}" + (f", allocated at {place}" if place else "")


def _coordinates(index: int, size: list[int]) -> Triple:
    return index % size[0], index // size[0] % size[1], index // (size[0] * size[1])


def _bytes(count: int) -> str:
    return "1 byte" if count == 1 else f"{count:,} bytes"
