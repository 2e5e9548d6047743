"""Finds the constant that a name means in a function, if no local variable has that name."""

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import Declaration
from nvcc_plugin.source.cpp.declarators import declared_names
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline

_WHOLE = ("int", "unsigned", "size_t", "uint32_t")


class Constants:
    def __init__(self, code: Code, outline: Outline) -> None:
        self._code, self._outline = code, outline
        self._known: dict[tuple[str, Function], str | None] = {}

    def value_of(self, name: str, function: Function) -> str | None:
        """None if it may be a variable, and "" unless it is surely a whole number."""
        if (name, function) not in self._known:
            self._known[name, function] = self._look_up(name, function)
        return self._known[name, function]

    def _look_up(self, name: str, function: Function) -> str | None:
        code, start = self._code, function.head.start
        if code.has(range(start, code.closing_angle(start + 1) or 0), name):
            return ""  # A parameter of its template.
        earlier = filter(None, map(self._outline.declaration_at, code.find_in(range(start), name)))
        mentions = [each for each in earlier if each.parameters is None]
        path = self._outline.path_at(function.body.start)
        for depth in range(len(path), -1, -1):
            # A scope's first mention of a name may declare it, and so hide those further out.
            for each in mentions:
                if each.scope.path == path[:depth]:
                    return self._value_in(each, name)
        return "32" if name == "warpSize" else None

    def _value_in(self, declaration: Declaration, name: str) -> str | None:
        code, head = self._code, declaration.head
        if declaration.members or code.has(head, "__constant__", "__device__", "__managed__"):
            return None
        for index, part in declared_names(code, head):
            if code[index] == name and code[index + 1] == "=":
                type_ = range(head.start, index)
                if code.has(type_, "const", "constexpr") and not code.has(type_, "*", "&"):
                    return code.spell(range(index + 2, part.stop)) * (code[index - 1] in _WHOLE)
        return None
