"""Names a launch that is shaped by a value which `__CUDA_ARCH__` makes another for the kernel."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from nvcc_plugin.results.place import Place
from nvcc_plugin.source.cpp.code import Code, Location
from nvcc_plugin.source.cpp.declarators import declared_names, without_initializer
from nvcc_plugin.targets.cpu.review.reading import Reading, Remark
from nvcc_plugin.targets.cpu.rewrite.launches import configurations

_CURE = (
    "__CUDA_ARCH__ is not defined in host code, so this launch does not fit its kernel. Use one "
    "value, or choose it from cudaGetDeviceProperties and pass it to the kernel."
)


class _Dispute(NamedTuple):
    name: str
    on_host: str
    on_device: str


def disputed_launches(host: Reading, device: Reading) -> Iterator[Remark]:
    code = host.code
    disputes = dict(_disputed_macros(host, device))
    for dispute in _disputed_constants(host, device):
        disputes |= dict.fromkeys(code.find_all(dispute.name), dispute)
    kernels = [each.span for each in host.on_device]
    seen_by_kernels = {disputes[i] for i in _sources(host, kernels) if i in disputes}
    for configuration in configurations(code):
        if host.outline.device_function_at(configuration.start):
            continue
        # A template's arguments choose the kernel itself, which the device may then not have.
        close = configuration.start - 4
        arguments = range(code.angles.get(close, close), close)
        found = [disputes[i] for i in _sources(host, [arguments]) if i in disputes]
        shaping = (disputes.get(index) for index in _sources(host, [configuration]))
        found += [each for each in shaping if each in seen_by_kernels and each]
        for name, on_host, on_device in found[:1]:
            values = f"it is {on_host} in host code and {on_device} on the device"
            text = f"Host and device disagree on {name}: {values}. {_CURE}"
            yield host.remark(configuration.start, text)


def _disputed_macros(host: Reading, device: Reading) -> Iterator[tuple[int, _Dispute]]:
    """A line that both passes have, with other tokens, can differ only by a macro."""
    theirs = _lines(device.code)
    macros = {name for file in host.unit.project.files.values() for name in file.survey.macros}
    differences = []
    for place, own in _lines(host.code).items():
        first = [host.code[index] for index in own]
        second = [device.code[index] for index in theirs.get(place, ())]
        if not second or first == second:
            continue
        remark = host.remark(own[0], "")
        text = Place.at(remark.file, remark.line, host.unit.project.folder).text
        names = macros.intersection(re.findall(r"\w+", text))
        matcher = SequenceMatcher(None, first, second, autojunk=False)
        for kind, i, j, k, m in matcher.get_opcodes():
            if kind == "replace":
                differences.append((own[i], (" ".join(first[i:j]), " ".join(second[k:m])), names))
    for index, values, _ in differences:
        alike = [names for _, others, names in differences if others == values]
        common = set.intersection(*alike) or set.union(*alike)
        yield index, _Dispute(min(common) if len(common) == 1 else "a macro", *values)


def _lines(code: Code) -> dict[Location, list[int]]:
    lines = defaultdict(list)
    for index in range(len(code)):
        lines[code.location(index)].append(index)
    return lines


def _disputed_constants(host: Reading, device: Reading) -> Iterator[_Dispute]:
    """Those that an #if declares twice."""
    theirs = _globals(device)
    for name, own in _globals(host).items():
        other = theirs.get(name)
        if other and host.code.location(own.start) != device.code.location(other.start):
            values = host.code.spell(own), device.code.spell(other)
            if values[0] != values[1]:
                yield _Dispute(name, *values)


def _globals(reading: Reading) -> dict[str, range]:
    """Each initialised variable outside a function, with its value."""
    code = reading.code
    return {
        code[name]: range(equals + 1, part.stop)
        for each in reading.outline.declarations
        if each.parameters is None and not each.members
        for name, part in declared_names(code, each.head)
        if code[equals := without_initializer(code, part).stop] == "="
    }


def _sources(reading: Reading, spans: Iterable[range]) -> Iterator[int]:
    """These tokens, and those that gave their variables a value, in the function or outside any."""
    code, outside = reading.code, _globals(reading)
    waiting = [index for span in spans for index in span]
    seen = set(waiting)
    followed = set()
    for index in waiting:
        yield index
        function = reading.outline.function_at(index)
        if not code.is_name(index) or (function, code[index]) in followed:
            continue
        followed.add((function, code[index]))
        mentions = code.find_in(function.body, code[index]) if function else []
        values = [_value_given(code, each) for each in mentions]
        fresh = {i for span in (*values, outside.get(code[index], ())) for i in span} - seen
        seen |= fresh
        waiting += sorted(fresh)


def _value_given(code: Code, name: int) -> range:
    if code[name + 1] in ("(", "{") and code[name - 1] in ("dim3", ","):
        return code.inside(name + 1)
    if code[name + 1] != "=" or code[name + 2] == "=":
        return range(0)
    rest = code.outermost(range(name + 2, len(code)))
    return range(name + 2, next((i for i in rest if code[i] in (";", ",", ")")), name + 2))
