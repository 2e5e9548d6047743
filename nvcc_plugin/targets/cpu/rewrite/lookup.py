"""Tells which device variable, if any, a name in a function means."""

from collections import defaultdict
from collections.abc import Sequence

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import qualifiers_of
from nvcc_plugin.source.cpp.declarators import (
    CLASS_KEYS,
    declared_names,
    qualified_start,
    without_template_heads,
)
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.variables import DeviceVariable

_Path = tuple[str, ...]


class Lookup:
    """It searches namespaces and classes. A function's own variables are the caller's concern."""

    def __init__(self, code: Code, outline: Outline, variables: Sequence[DeviceVariable]) -> None:
        self._code, self._outline = code, outline
        self._variables = {(each.path, code[each.name]): each for each in variables}
        names = {code[each.name] for each in variables}
        self.mentions = [i for i in code.find_all(*names) if code[i - 1] not in (".", "->")]
        self._by_name: dict[str, list[DeviceVariable]] = defaultdict(list)
        for (_, name), variable in self._variables.items():
            self._by_name[name].append(variable)
        self._others: dict[str, set[_Path]] = defaultdict(set)
        self._members: set[str] = set()
        # The last names of `using` declarations and directives, wherever they are.
        self._imported = {_last_name(code, index + 1) for index in code.find_all("using")}
        if names:
            self._find_other_meanings(outline, names)

    def meant_at(self, index: int, function: Function) -> DeviceVariable | None:
        """None unless it is surely one of the variables."""
        code, name = self._code, self._code[index]
        qualifiers = qualifiers_of(code, index)
        start = qualified_start(code, index)
        path = self._outline.path_at(index)
        is_method = len(path) > len(function.scope.namespaces) or function.scope.classes
        if start == index and is_method and name in self._members:
            return None  # It may be a base class's.
        for length in [0] if code[start] == "::" else range(len(path), -1, -1):
            scope = path[:length] + qualifiers
            if variable := self._variables.get((scope, name)):
                return variable if variable.name < index else None
            if scope in self._others[name]:
                return None
        if self._others[name] or len(self._by_name[name]) > 1 or qualifiers[:1] == ("std",):
            return None
        variable = self._by_name[name][0]
        is_visible = qualifiers or self._imported & {*variable.path, name}
        return variable if is_visible and variable.name < index else None

    def _find_other_meanings(self, outline: Outline, names: set[str]) -> None:
        code = self._code
        for each in outline.declarations:
            rest = without_template_heads(code, each.head)
            declared = [name for name, _ in declared_names(code, rest)]
            declared += [i + 1 for i in code.outermost(rest) if code[i] in (*CLASS_KEYS, "using")]
            if not each.members and code.has(rest, "enum"):
                declared += rest
            for index in declared:
                name = code[index]
                if name in names and (each.scope.path, name) not in self._variables:
                    self._others[name].add(each.scope.path)
                if name in names and each.scope.classes:
                    self._members.add(name)


def _last_name(code: Code, index: int) -> str:
    while code.is_name(index + 1) or code[index + 1] == "::":
        index += 1
    return code[index]
