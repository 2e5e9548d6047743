"""Keeps a function that only one pass defines from serving the other side.

The host's own version of a device function of CUDA's gets another name. Any other such function
may overload something that the other side meant, so it ends a program that calls it from there.
"""

import re
from collections.abc import Iterator, Sequence

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import function_name
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE

_ONLY_ON_DEVICE = re.compile(r"__\w+|atomic[A-Z]\w+")

_Key = tuple[tuple[str, ...], str, tuple[str, ...]]


def set_apart(host: Code, device: Code) -> tuple[Code, Code]:
    on_host, on_device = Outline(host), Outline(device)
    host_only = list(_unmatched(host, on_host.functions, device, on_device.functions))
    device_only = list(_unmatched(device, on_device.functions, host, on_host.functions))
    for function in host_only:
        name = _name(host, function)
        if _ONLY_ON_DEVICE.fullmatch(name) and not function.scope.classes:
            for index in host.find_all(name):
                user = on_host.function_at(index)
                if user is None or user.space not in ("device", "kernel") or user in host_only:
                    host.replace(index, f"__on_host{name}")
        elif any(on_device.device_function_at(each) for each in device.find_all(name)):
            _guard(host, function, is_on_device=False)
    for function in device_only:
        if function.space == "both" and host.find_all(_name(device, function)):
            _guard(device, function, is_on_device=True)
    host = Code(host.render()) if host_only else host
    return host, Code(device.render()) if device_only else device


def _unmatched(
    code: Code, functions: Sequence[Function], other: Code, others: Sequence[Function]
) -> Iterator[Function]:
    """Those with no counterpart, either at their place or with their name and parameters."""
    places = {other.location(each.body.start) for each in others}
    unplaced = [each for each in functions if code.location(each.body.start) not in places]
    keys = {_key(other, each) for each in others} if unplaced else set()
    return (each for each in unplaced if _key(code, each) not in keys)


def _name(code: Code, function: Function) -> str:
    return code.spell(function_name(code, function.head, function.parameters))


def _key(code: Code, function: Function) -> _Key:
    parameters = tuple(code[index] for index in code.inside(function.parameters))
    return function.scope.path, _name(code, function), parameters


def _guard(code: Code, function: Function, *, is_on_device: bool) -> None:
    file, line = code.location(function.head.start)
    arguments = f"{str(is_on_device).lower()}, {file}, {line}"
    code.insert_after(function.body.start, f" {ENGINE}require_side({arguments});")
