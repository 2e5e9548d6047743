"""Splits a translation unit's namespaces and classes into their declarations."""

from collections.abc import Iterator
from dataclasses import dataclass

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import (
    CLASS_KEYS,
    outside_templates,
    parameter_list,
    qualified_start,
)

_ACCESS = ("public", "private", "protected")


@dataclass(frozen=True)
class Scope:
    namespaces: tuple[str, ...] = ()
    """An unnamed one is ""."""
    classes: tuple[str, ...] = ()

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(filter(None, self.namespaces + self.classes))


@dataclass(frozen=True)
class Declaration:
    head: range
    """Everything before the semicolon, or before a function's body."""
    scope: Scope
    parameters: int | None = None
    """The opening parenthesis, if this could declare a function."""
    body: range | None = None
    """A function's, with its braces."""
    members: range = range(0)
    """What is between the braces, if this defines a class."""

    @property
    def span(self) -> range:
        return range(self.head.start, self.body.stop if self.body else self.head.stop + 1)


def find_declarations(code: Code) -> list[Declaration]:
    found = []
    waiting = [(range(len(code)), Scope())]
    while waiting:
        span, scope = waiting.pop()
        start = span.start
        while start < span.stop:
            if code[start] in _ACCESS and code[start + 1] == ":":
                start += 2
            elif namespace := _namespace_at(code, start):
                brace, names = namespace
                waiting.append((code.inside(brace), Scope(scope.namespaces + names)))
                start = code.skip(brace)
            else:
                declaration = read_declaration(code, range(start, span.stop), scope)
                if declaration.members:
                    classes = scope.classes + class_names(code, declaration)
                    waiting.append((declaration.members, Scope(scope.namespaces, classes)))
                if declaration.head and code[start] != "catch":
                    found.append(declaration)
                start = declaration.span.stop
    return sorted(found, key=lambda each: each.head.start)


def read_declaration(code: Code, span: range, scope: Scope) -> Declaration:
    """The one that `span` begins with."""
    parameters, members = None, range(0)
    is_first_brace, is_class, follows_colon = True, False, False
    for index in outside_templates(code, span):
        head = range(span.start, index)
        if code[index] == ";":
            return Declaration(head, scope, parameter_list(code, head), members=members)
        follows_colon |= code[index] == ":"
        is_class = (is_class or code[index] in CLASS_KEYS) and code[index] != "="
        if code[index] != "{" or index not in code.partners:
            continue
        if is_first_brace:
            parameters, is_first_brace = parameter_list(code, head), False
            members = code.inside(index) if is_class and parameters is None else members
        initializes_member = follows_colon and (code.is_name(index - 1) or code[index - 1] == ">")
        if parameters is not None and not initializes_member:
            return Declaration(head, scope, parameters, range(index, code.skip(index)))
    return Declaration(span, scope)


def function_name(code: Code, head: range, parameters: int) -> range:
    """Such as `step`, `~Particle` or `operator()`, without qualifiers and template arguments."""
    before = list(outside_templates(code, range(head.start, parameters)))
    if operators := [index for index in before if code[index] == "operator"]:
        return range(operators[0], parameters)
    last = before[-1] if before else parameters
    if code[last] == "(":
        return code.inside(last)
    return range(last - (code[last - 1] == "~"), last + 1)


def qualifiers_of(code: Code, name: int) -> tuple[str, ...]:
    """`a` and `B` in `a::B<T>::name`."""
    return tuple(_names_in(code, range(qualified_start(code, name), name)))


def _names_in(code: Code, span: range) -> Iterator[str]:
    return (code[index] for index in outside_templates(code, span) if code.is_name(index))


def _namespace_at(code: Code, start: int) -> tuple[int, tuple[str, ...]] | None:
    """The brace and the names, if a namespace or an `extern "C"` block begins here."""
    if code[start] == "extern" and code[start + 2] == "{":
        return start + 2, ()
    if code[start + (code[start] == "inline")] != "namespace":
        return None
    tokens = code.outermost(range(start, len(code)))
    end = next((index for index in tokens if code[index] in ("{", ";")), start)
    names = [
        each for each in _names_in(code, range(start, end)) if each not in ("inline", "namespace")
    ]
    return (end, tuple(names or [""])) if code[end] == "{" else None


def class_names(code: Code, declaration: Declaration) -> tuple[str, ...]:
    names: list[str] = []
    for index in outside_templates(code, declaration.head):
        if code[index] in (":", "{", "final"):
            break
        if code.is_name(index):
            names = [] if code[index] in CLASS_KEYS else [*names, code[index]]
    return tuple(names or [""])
