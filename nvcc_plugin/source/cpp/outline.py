"""What a translation unit declares where, and which of its code runs where."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Generic, TypeVar

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import (
    Declaration,
    find_declarations,
    function_name,
    qualifiers_of,
)
from nvcc_plugin.source.cpp.functions import (
    Function,
    find_functions,
    find_inner_device_functions,
)

_Spanning = TypeVar("_Spanning", Declaration, Function)


class Outline:
    def __init__(self, code: Code) -> None:
        self.declarations = find_declarations(code)
        """Those of namespaces and classes, in their order."""
        self.functions = find_functions(code, self.declarations)
        """Those that the declarations define."""
        inner = [
            found
            for function in self.functions
            if function.space == "host"
            for found in find_inner_device_functions(code, function.span)
        ]
        self.device_functions = sorted(
            [*inner, *(each for each in self.functions if each.space != "host")],
            key=lambda each: each.parameters,
        )
        """All that may run on the device, with the device lambdas of host functions."""
        self._code = code
        self._innermost = _Index(self.declarations)
        self._outermost = _Index([each for each in self.declarations if not each.scope.classes])
        self._functions = _Index(self.functions)
        self._device_functions = _Index(self.device_functions)

    def declaration_at(self, index: int) -> Declaration | None:
        """A member's, if the token is in one."""
        return self._innermost.at(index) or self._outermost.at(index)

    def outermost_at(self, index: int) -> Declaration | None:
        """A namespace's, even if the token is in one of its members."""
        return self._outermost.at(index)

    def path_at(self, index: int) -> tuple[str, ...]:
        """The namespaces and classes in which a name at this token is sought."""
        found = self.declaration_at(index)
        if not found or found.parameters is None or index < found.parameters:
            return found.scope.path if found else ()
        name = function_name(self._code, found.head, found.parameters)
        return found.scope.path + qualifiers_of(self._code, name.start)

    def function_at(self, index: int) -> Function | None:
        return self._functions.at(index)

    def device_function_at(self, index: int) -> Function | None:
        return self._device_functions.at(index)


class _Index(Generic[_Spanning]):
    """Finds the last thing that begins before a token, if that holds it."""

    def __init__(self, items: Sequence[_Spanning]) -> None:
        self._items: Sequence[_Spanning] = items
        self._starts = [item.span.start for item in items]

    def at(self, index: int) -> _Spanning | None:
        position = bisect_right(self._starts, index) - 1
        is_inside = position >= 0 and index in self._items[position].span
        return self._items[position] if is_inside else None
