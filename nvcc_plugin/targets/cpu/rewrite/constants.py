"""Gives device code its own copy of each constant that depends on `__CUDA_ARCH__`.

A choice at run time comes too late for `constexpr int n = tile();`. So a constexpr function or a
constant that differs between the two texts, or that uses one which does, is declared twice: `tile`
for the host, and `tile__on_device`, which device code then names instead.

Where that cannot be done, as when a type depends on it, a function is kept out of constant
expressions, and a constant has the device's value on both sides, of which the merge warns.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from nvcc_plugin.source.cpp.code import Code, Location
from nvcc_plugin.source.cpp.declarations import (
    Declaration,
    Scope,
    class_names,
    function_name,
    qualifiers_of,
)
from nvcc_plugin.source.cpp.declarators import (
    declared_names,
    outside_templates,
    qualified_start,
    without_initializer,
    without_template_heads,
)
from nvcc_plugin.source.cpp.functions import is_constexpr
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.variables import MEMORY_SPACES
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.shadowing import not_hidden

_NOT_CONSTANT = f" {ENGINE}refuse_if(__builtin_is_constant_evaluated());"
_SUFFIX = "__on_device"
_DEVICE_MEMORY = {*MEMORY_SPACES, "__shared__"}


class _Text:
    """What one pass declares."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.outline = Outline(code)
        self.constants: dict[str, list[Declaration]] = defaultdict(list)
        """Constexpr functions and constants that a copy under another name can stand for."""
        self.unnamed: dict[tuple[Location, int], Declaration] = {}
        """Constexpr constructors and operators, by their places and their heads' lengths."""
        self.others: dict[str, set[Scope]] = defaultdict(set)
        """Where each name is declared as anything else."""
        self.names: set[int] = set()
        """The tokens that these declarations declare."""
        self.heirs: set[tuple[str, ...]] = set()
        """The classes that have a base."""
        for each in self.outline.declarations:
            if each.body or code[each.head.stop] == ";":
                self._sort(each)
        self.constant_starts = {e.head.start for named in self.constants.values() for e in named}

    def _sort(self, declaration: Declaration) -> None:
        code, head = self.code, declaration.head
        rest = without_template_heads(code, head)
        words = {code[index] for index in outside_templates(code, rest)}
        if declaration.parameters is not None:
            span = function_name(code, head, declaration.parameters)
            name = code.spell(span)
            owner = declaration.scope.classes + qualifiers_of(code, span.start)
            self.names.add(span.start)
            is_called_by_name = len(span) == 1 and owner[-1:] != (name,)
            if is_called_by_name and is_constexpr(code, head):
                self.constants[name].append(declaration)
            elif declaration.body and is_constexpr(code, head):
                self.unnamed[code.location(declaration.body.start), len(head)] = declaration
            else:
                self.others[name].add(declaration.scope)
            return
        names = declared_names(code, rest)
        self.names.update(index for index, _ in names)
        if declaration.members and ":" in words:
            self.heirs.add(declaration.scope.path + class_names(code, declaration))
        is_constant = words & {"const", "constexpr"} and not words & _DEVICE_MEMORY
        is_field = declaration.scope.classes and "static" not in words
        is_plain = len(names) == 1 and not is_field and not declaration.members
        if is_constant and is_plain and without_initializer(code, names[0][1]) != names[0][1]:
            self.constants[code[names[0][0]]].append(declaration)
        else:
            for index, _ in names:
                self.others[code[index]].add(declaration.scope)

    def words(self, declaration: Declaration) -> list[str]:
        words = self.code.words[declaration.span.start : declaration.span.stop]
        return [word for word in words if word not in ("__host__", "__device__", "inline")]


def divide_constants(host_code: Code, device_code: Code) -> tuple[Code, Code, set[str]]:
    """Also gives the variables that are left with the device's value on both sides."""
    host, device = _Text(host_code), _Text(device_code)
    names, unsure = _find_differences(host, device)
    if not names and not unsure:
        return host_code, device_code, set()
    divided = []
    for name in names:
        uses = dict(_uses_on_device(device, name))
        if None in uses.values():
            unsure += host.constants[name]
            if not all(each.parameters for each in host.constants[name]):
                continue
        divided.append(name)
        for index in filter(uses.get, uses):
            device_code.replace(index, name + _SUFFIX)
    # At run time these still choose rightly, but no constant may be made with them.
    for declaration in unsure:
        if declaration.body:
            host_code.insert_after(declaration.body.start, _NOT_CONSTANT)
    for name in divided:
        for own, twin in zip(host.constants[name], device.constants[name], strict=True):
            _declare_twice(host_code, own, device_code, twin)
    return Code(host_code.render()), Code(device_code.render()), set(names).difference(divided)


def _find_differences(host: _Text, device: _Text) -> tuple[list[str], list[Declaration]]:
    """The names of the constants that differ, and the host's constructors and operators that do."""
    candidates: dict[object, list[tuple[Declaration, Declaration]]] = {
        name: list(zip(own, device.constants[name], strict=True))
        for name, own in host.constants.items()
        if len(own) == len(device.constants.get(name, ()))
    }
    for place in host.unnamed.keys() & device.unnamed.keys():
        candidates[place] = [(host.unnamed[place], device.unnamed[place])]
    users: dict[object, set[object]] = defaultdict(set)
    waiting = []
    for key, pairs in candidates.items():
        for word in {word for _, twin in pairs for word in device.words(twin)}:
            users[word].add(key)
        if any(host.words(own) != device.words(twin) for own, twin in pairs):
            waiting.append(key)
    different = set(waiting)
    while waiting:
        waiting += (found := users[waiting.pop()] - different)
        different |= found
    names = sorted(key for key in different if isinstance(key, str))
    return names, [own for key in different.difference(names) for own, _ in candidates[key]]


def _uses_on_device(device: _Text, name: str) -> Iterator[tuple[int, bool | None]]:
    """Each mention, and whether it means the constant. None says that this cannot be told."""
    code = device.code
    own_names = {_name_of(code, each) for each in device.constants[name]}
    own = _Scopes.of(each.scope for each in device.constants[name])
    others = _Scopes.of(device.others[name])
    for index in not_hidden(code, code.find_all(name), lambda each: each not in device.names):
        side = _side_of(device, index)
        if index in own_names:
            yield index, True
        elif side == "host" or index in device.names or code[qualified_start(code, index)] == "std":
            continue
        else:
            is_meant = _is_meant(own, others, device, index)
            yield index, None if is_meant and side == "shared" else is_meant


def _side_of(device: _Text, index: int) -> Literal["host", "device", "shared"]:
    """Whose value is wanted here. A type is "shared": it has one layout for both sides."""
    code, outline = device.code, device.outline
    if function := outline.function_at(index):
        is_device = outline.device_function_at(index) or is_constexpr(code, function.head)
        return "device" if is_device else "host"
    found = outline.declaration_at(index)
    words = {code[each] for each in outside_templates(code, found.head)} if found else set()
    if not found or found.members or words & {"typedef", "using", "enum"}:
        return "shared"
    if words & {*_DEVICE_MEMORY, "__global__"} or found.head.start in device.constant_starts:
        return "device"
    is_static_variable = "static" in words and found.parameters is None
    is_shared = (found.scope.classes and not is_static_variable) or words & {"const", "constexpr"}
    return "shared" if is_shared and "static_assert" not in words else "host"


class _Scopes(NamedTuple):
    paths: set[tuple[str, ...]]
    has_class: bool

    @classmethod
    def of(cls, scopes: Iterable[Scope]) -> "_Scopes":
        listed = list(scopes)
        return cls({each.path for each in listed}, any(each.classes for each in listed))


def _is_meant(own: _Scopes, others: _Scopes, device: _Text, index: int) -> bool | None:
    if device.code[index - 1] in (".", "->"):
        return None if own.has_class and others.has_class else own.has_class
    if not others.paths:
        return True
    path, qualifiers = device.outline.path_at(index), qualifiers_of(device.code, index)
    for length in range(len(path), -1, -1):
        scope = path[:length] + qualifiers
        if scope in own.paths or scope in others.paths:
            return None if scope in own.paths and scope in others.paths else scope in own.paths
        if not qualifiers and scope in device.heirs and (own.has_class or others.has_class):
            break
    return None


def _name_of(code: Code, constant: Declaration) -> int:
    if constant.parameters is not None:
        return function_name(code, constant.head, constant.parameters).start
    rest = without_template_heads(code, constant.head)
    return declared_names(code, rest)[0][0]


def _declare_twice(host: Code, own: Declaration, device: Code, twin: Declaration) -> None:
    """Both texts get the host's declaration, and then the device's copy."""
    copy = device.location(twin.span.start).marker + device.render(twin.span)
    if twin.body:  # Merging will make the original choose as it runs, for calls through pointers.
        name = _name_of(device, twin)
        device.replace(name, device[name])
    else:
        copy = host.location(own.span.start).marker + host.source(own.span) + copy
        host.erase(own.span)
        device.erase(twin.span)
    for code, span in ((host, own.span), (device, twin.span)):
        code.insert_after(span[-1], copy + code.location(span[-1]).marker)
