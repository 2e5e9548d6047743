"""A function's body as a tree, with each name traced to the local variable that it means."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import (
    ATTRIBUTES,
    MODIFIERS,
    TYPE_OPERATORS,
    TYPE_WORDS,
    declared_name,
    outside_templates,
    split_at_commas,
    without_initializer,
)
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.statements import Statement, try_parse_block

Kind = Literal["uniform", "derived", "strided", "stored", "shared"]
Form = Literal["block", "if", "loop", "switch", "declaration", "alias", "expression", "jump"]

_MOST_TOKENS = 4000
"""A second version of anything longer would take too long to compile."""
_DEEPEST_NESTING = 40
_NEVER_COPIED = (
    *("goto", "try", "...", "class", "union", "enum", "namespace", "operator"),
    *("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", *TYPE_OPERATORS),
)
_OPERATOR = re.compile(r"<<=|>>=|\+\+|--|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|.")
_SCALAR_NAME = re.compile(r"(?:u?int(?:\d+|ptr)|s?size|ptrdiff)_t|uint|ulong|ushort|std|::")


class Unfit(Exception):
    """The code does something that a gang version might get wrong."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


@dataclass(eq=False)
class Variable:
    name: int
    specifiers: range
    declarator: range
    part: range
    """The declarator and its initializer."""
    value: range | None
    """What follows `=`."""
    scope: "Node"
    is_parameter: bool
    kind: Kind = "stored"
    mentions: list[int] = field(default_factory=list)
    writes: list[int] = field(default_factory=list)
    is_exposed: bool = False
    """Whether its address may be taken."""
    lacks_type: bool = False
    """Whether the source only assigns to it here: see `counters`."""


@dataclass(eq=False)
class Node:
    form: Form
    span: range
    parent: "Node | None"
    parts: list["Node"] = field(default_factory=list)
    """A block's statements, the one or two arms of an "if", or the body."""
    expression: range = range(0)
    """A condition, a returned value, or a statement less its semicolon."""
    start: "Node | None" = None
    steps: list["Node"] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for each in (*filter(None, [self.start]), *self.parts, *self.steps):
            yield from each.walk()

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


class Tree:
    def __init__(self, code: Code, function: Function) -> None:
        self.code, self.function = code, function
        self.variables: list[Variable] = []
        self.meanings: dict[int, Variable] = {}
        """For each token that declares or mentions a variable."""
        self._visible: dict[str, Variable] = {}
        self._screen(function.body)
        body = try_parse_block(code, function.body[0])
        if body is None:
            raise Unfit
        self._operators = _operators(code, function.span)
        self._outside = Node("block", function.span, None)
        inside = code.inside(function.parameters)
        given = [] if code.spell(inside) == "void" else split_at_commas(code, inside)
        require(not code.has(inside, "..."))
        self.parameters = [self._declare(each, None, self._outside) for each in given]
        self.root = self._node(body, self._outside)

    def operator(self, index: int) -> str:
        """The whole operator that this token is a part of, such as `<<=`, or else the token."""
        return self._operators.get(index, self.code[index])

    def type_words(self, variable: Variable) -> list[str]:
        tokens = (*variable.specifiers, *variable.declarator)
        return [self.code[each] for each in tokens if each != variable.name]

    def is_array(self, variable: Variable) -> bool:
        return self.code[variable.name + 1] == "[" and not variable.is_parameter

    def is_pointer(self, variable: Variable) -> bool:
        has_mark = self.code.has(variable.declarator, "*", "[")
        return has_mark and not self.is_array(variable)

    def is_reference(self, variable: Variable) -> bool:
        return self.code.has(variable.declarator, "&")

    def is_scalar(self, variable: Variable) -> bool:
        """As far as its words tell."""
        words = set(self.type_words(variable)) - MODIFIERS - (TYPE_WORDS - {"auto"})
        is_number = all(map(_SCALAR_NAME.fullmatch, words))
        return is_number or (self.is_pointer(variable) and not self.is_reference(variable))

    def is_const(self, variable: Variable) -> bool:
        code = self.code
        stars = code.find_in(range(variable.declarator.start, variable.name), "*")
        own = range(stars[-1], variable.name) if stars else variable.specifiers
        words = {code[each] for each in outside_templates(code, own)}
        return "const" in words or code.has(variable.specifiers, "constexpr")

    def _screen(self, body: range) -> None:
        code = self.code
        require(len(body) <= _MOST_TOKENS and not code.has(body, *_NEVER_COPIED))
        require(not any(code[each - 1] == "(" for each in code.find_in(body, "{")))
        for each in code.find_in(body, "struct"):
            require(code[each + 1] != "{" and code[each + 2] not in ("{", ":", ";"))
        # A lambda, an attribute or a structured binding; and a cast to a reference.
        for each in code.find_in(body, "["):
            follows_name = code.is_name(each - 1) and code[each - 1] not in ("auto", "return")
            require(follows_name or code[each - 1] in (")", "]"))
        require(not any(code[each + 1] in (")", ">") for each in code.find_in(body, "&")))
        require(not any(code[each - 1] == "::" for each in code.find_in(body, "threadIdx")))

    def _node(self, statement: Statement, parent: Node) -> Node:
        require(sum(1 for _ in parent.ancestors()) < _DEEPEST_NESTING)
        span = statement.span
        if statement.kind in ("simple", "empty"):
            return self._simple(span, parent)
        if statement.kind == "label":
            require(self.code[span.start] in ("case", "default"))
            self._trace(span)
            return Node("expression", span, parent)
        outer = dict(self._visible)
        if statement.kind == "if":
            node = self._branch(statement, 0, parent)
        elif statement.kind == "loop":
            node = self._loop(statement, parent)
        else:
            node = Node("switch" if statement.kind == "switch" else "block", span, parent)
            if statement.conditions:
                node.expression = self._condition(self.code.inside(statement.conditions[0]))
            node.parts = [self._node(each, node) for each in statement.parts]
        self._visible = outer
        return node

    def _arm(self, statement: Statement, parent: Node) -> Node:
        """Always a block, which is the scope that C++ gives it."""
        is_block = statement.kind == "block"
        return self._node(
            statement if is_block else Statement("block", statement.span, [statement]), parent
        )

    def _branch(self, chain: Statement, number: int, parent: Node) -> Node:
        require(number < _DEEPEST_NESTING)
        opening = chain.conditions[number]
        keyword = opening - 1 - (self.code[opening - 1] == "constexpr")
        node = Node("if", range(keyword, chain.span.stop), parent)
        node.expression = self._condition(self.code.inside(opening))
        node.parts = [self._arm(chain.parts[number], node)]
        if number + 1 < len(chain.conditions):
            node.parts.append(self._branch(chain, number + 1, node))
        elif number + 1 < len(chain.parts):
            node.parts.append(self._arm(chain.parts[number + 1], node))
        return node

    def _loop(self, statement: Statement, parent: Node) -> Node:
        code, node = self.code, Node("loop", statement.span, parent)
        last_parenthesis = code.partners.get(statement.span.stop - 2, 0)
        head = code.inside(statement.conditions[0] if statement.conditions else last_parenthesis)
        if code[statement.span.start] == "for":
            ends = code.find_in(head, ";")
            require(len(ends) == 2)
            node.start = self._simple(range(head.start, ends[0] + 1), node)
            steps = split_at_commas(code, range(ends[1] + 1, head.stop))
            node.steps = [Node("expression", each, node, expression=each) for each in steps]
            self._trace(range(ends[1] + 1, head.stop))
            head = range(ends[0] + 1, ends[1])
        node.expression = self._condition(head)
        node.parts = [self._arm(statement.parts[0], node)]
        return node

    def _condition(self, span: range) -> range:
        require(not self.code.has(span, ";"))
        require(not (self.code.has(span, "=", "{") and self._declares(span, in_condition=True)))
        self._trace(span)
        return span

    def _simple(self, span: range, parent: Node) -> Node:
        code, rest = self.code, span[:-1]
        node = Node("expression", span, parent, expression=rest)
        if code[span.start] in ("return", "break", "continue"):
            node.form, node.expression = "jump", rest[1:]
        elif code[span.start] in ("typedef", "using", "static_assert"):
            node.form = "alias"
        elif rest and self._declares(rest):
            node.form = "declaration"
            for part in split_at_commas(code, rest):
                first = node.variables[0] if node.variables else None
                node.variables.append(self._declare(part, first, parent))
            return node
        self._trace(rest)
        return node

    def _declares(self, span: range, *, in_condition: bool = False) -> bool:
        code, first = self.code, self.code[span.start]
        if first in self._visible or not (code.is_name(span.start) or first == "::"):
            return False
        if first in (*TYPE_WORDS, *MODIFIERS, *ATTRIBUTES) and not in_condition:
            return True
        name = declared_name(code, split_at_commas(code, span)[0])
        if name is None or code.enclosing(name) != code.enclosing(span.start):
            return False
        before = outside_templates(code, range(span.start, name))
        return all(code.is_name(each) or code[each] in ("::", "*", "&") for each in before)

    def _declare(self, span: range, first: Variable | None, scope: Node) -> Variable:
        code = self.code
        name = declared_name(code, span, has_type=first is None)
        if name is None:
            raise Unfit
        marks = (i for i in outside_templates(code, range(span.start, name)) if code[i] in "*&(")
        start = span.start if first else next(marks, name)
        stop = name + 1 if code[name + 1] == "(" else without_initializer(code, span).stop
        variable = Variable(
            name,
            first.specifiers if first else range(span.start, start),
            range(start, stop),
            range(start, span.stop),
            range(stop + 1, span.stop) if code[stop] == "=" else None,
            scope,
            is_parameter=scope is self._outside,
        )
        self._trace(range(span.start, name))
        self._trace(range(name + 1, stop))
        self._visible[code[name]] = self.meanings[name] = variable
        self._trace(range(stop, span.stop))
        self.variables.append(variable)
        return variable

    def _trace(self, span: range) -> None:
        code = self.code
        for index in span:
            variable = self._visible.get(code[index])
            if variable and code[index - 1] not in (".", "->", "::") and code[index + 1] != "::":
                self.meanings[index] = variable
                variable.mentions.append(index)


def _operators(code: Code, span: range) -> dict[int, str]:
    found: dict[int, str] = {}
    index = span.start
    while index < span.stop:
        spelled = code.text[code.tokens[index].start : code.tokens[index].start + 3]
        is_sign = code.tokens[index].kind == "punctuation" and len(code[index]) == 1
        match = _OPERATOR.match(spelled) if is_sign else None
        length = len(match[0]) if match else 1
        if match:
            found |= dict.fromkeys(range(index, index + length), match[0])
        index += length
    return found
