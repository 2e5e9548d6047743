"""Finds the functions that a translation unit defines, and where each of them runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import (
    Declaration,
    Scope,
    function_name,
    qualifiers_of,
    read_declaration,
)
from nvcc_plugin.source.cpp.declarators import (
    declared_name,
    outside_templates,
    split_at_commas,
    without_initializer,
)

Space = Literal["host", "device", "both", "kernel"]

_SPACES = frozenset({"__host__", "__device__", "__global__"})


@dataclass(frozen=True)
class Function:
    head: range
    """Everything before the body."""
    parameters: int
    """The opening parenthesis, or the body's brace for a lambda that has none."""
    body: range
    """With its braces."""
    space: Space
    scope: Scope
    prototypes: tuple[range, ...] = ()

    @property
    def span(self) -> range:
        """From the parameters on, since a constructor's initializers are code too."""
        return range(self.parameters, self.body.stop)


class _Signature(NamedTuple):
    path: tuple[str, ...]
    name: str
    types: tuple[str, ...]
    is_const: bool


def find_functions(code: Code, declarations: Sequence[Declaration]) -> list[Function]:
    """Those in namespaces and classes. Each has the qualifiers of its prototype or template too."""
    signed = [
        (each, each.parameters, _signature(code, each, each.parameters))
        for each in declarations
        if each.parameters is not None
    ]
    defined = {signature for each, _, signature in signed if each.body}
    prototypes: dict[_Signature, list[range]] = defaultdict(list)
    unmatched: dict[tuple[object, ...], set[Space]] = defaultdict(set)
    for each, _, signature in signed:
        if not each.body:
            prototypes[signature].append(each.head)
        if not each.body and signature not in defined:
            for key in _resemblances(signature, is_member=bool(each.scope.classes)):
                unmatched[key].add(_space(_qualifiers(code, each.head)))

    templates: dict[tuple[tuple[str, ...], str], set[Space]] = defaultdict(set)
    for each, _, signature in signed:
        if code[each.head.start] == "template" and not _is_specialization(code, each):
            templates[signature.path, signature.name].add(_space(_qualifiers(code, each.head)))

    functions = []
    for each, parameters, signature in signed:
        if not each.body:
            continue
        heads = tuple(prototypes.get(signature, ()))
        space = _space(_qualifiers(code, each.head, *heads))
        if not _qualifiers(code, each.head) and _is_specialization(code, each):
            spaces = templates.get((signature.path, signature.name), {space})
            space = min(spaces) if len(spaces) == 1 else "both"
        if space == "host" and not heads and not each.scope.classes:
            is_member = signature.path != each.scope.path
            keys = _resemblances(signature, is_member=is_member)
            alike = next((unmatched[key] for key in keys if key in unmatched), set())
            # The prototype may spell its types in another way. "both" is right for either side.
            if alike & {"device", "both"}:
                space = "device" if is_member and alike == {"device"} else "both"
        functions.append(Function(each.head, parameters, each.body, space, each.scope, heads))
    return functions


def find_inner_device_functions(code: Code, span: range) -> Iterator[Function]:
    """The outermost lambdas, and local classes' methods, that are marked __device__ in `span`."""
    end = span.start
    for index in code.find_in(span, "__device__"):
        if index < end:
            continue
        start = index - (code[index - 1] == "__host__")
        rest = range(
            start, code.skip(code.enclosing(index)) if code.enclosing(index) >= 0 else span.stop
        )
        if code[start - 1] == "]" and code[code.partners.get(start - 1, 0) + 1] != "[":
            found = _lambda(code, rest)
        else:
            found = read_declaration(code, rest, Scope())
        if found.body and found.parameters is not None:
            space = _space(_qualifiers(code, found.head))
            yield Function(found.head, found.parameters, found.body, space, found.scope)
            end = found.body.stop


def is_constexpr(code: Code, head: range) -> bool:
    return code.has(head, "constexpr", "consteval")


def relaxed_space(code: Code, function: Function) -> Space:
    """Kernels may call a constexpr function that has no qualifier."""
    is_relaxed = function.space == "host" and is_constexpr(code, function.head)
    return "both" if is_relaxed else function.space


def _is_specialization(code: Code, declaration: Declaration) -> bool:
    start = declaration.head.start
    return code.words[start : start + 3] == ["template", "<", ">"]


def _lambda(code: Code, span: range) -> Declaration:
    parameters = None
    for index in outside_templates(code, span):
        if code[index] in ("(", "{") and parameters is None:
            parameters = index
        if code[index] == "{":
            body = range(index, code.skip(index))
            return Declaration(range(span.start, index), Scope(), parameters, body)
        if code[index] == ";":
            break
    return Declaration(span, Scope())


def _signature(code: Code, declaration: Declaration, parameters: int) -> _Signature:
    name = function_name(code, declaration.head, parameters)
    scope = declaration.scope
    if code.has(range(declaration.head.start, parameters), "friend"):
        scope = Scope(scope.namespaces)
    types = [_type_of(code, each) for each in split_at_commas(code, code.inside(parameters))]
    return _Signature(
        scope.path + qualifiers_of(code, name.start),
        "".join(code[index] for index in name),
        () if types == ["void"] else tuple(types),
        code[code.skip(parameters)] == "const",
    )


def _type_of(code: Code, parameter: range) -> str:
    name = declared_name(code, parameter)
    return " ".join(code[each] for each in without_initializer(code, parameter) if each != name)


def _resemblances(signature: _Signature, *, is_member: bool) -> list[tuple[object, ...]]:
    """Keys that all declarations of a function share. Its class may be named through an alias."""
    shape = (signature.name, len(signature.types))
    return [(signature.path, *shape), *([shape] if is_member else [])]


def _qualifiers(code: Code, *heads: range) -> set[str]:
    return {code[index] for head in heads for index in outside_templates(code, head)} & _SPACES


def _space(qualifiers: set[str]) -> Space:
    if "__global__" in qualifiers:
        return "kernel"
    if "__device__" in qualifiers:
        return "both" if "__host__" in qualifiers else "device"
    return "host"
