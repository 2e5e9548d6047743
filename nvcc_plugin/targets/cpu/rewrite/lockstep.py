"""Chooses the functions in which a warp's lanes must move together, since they may use `volatile`.

That is slow, so it is kept from the kernels that cannot reach any. Tokens give no types, and so
names are followed: whatever mentions something that involves `volatile` involves it too. Where that
is in doubt, as for an operator or a function pointer, every function moves in step.
"""

from collections import defaultdict
from collections.abc import Iterable

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import (
    Declaration,
    class_names,
    function_name,
    qualifiers_of,
)
from nvcc_plugin.source.cpp.declarators import after_template_heads, declared_names
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline

_ANYTHING = "operator"
"""Stands for the name of what may be used without being named."""


def functions_out_of_step(code: Code, outline: Outline) -> set[Function] | None:
    """The kernels and device functions that need no lockstep, or None if nothing needs it."""
    uses = [
        index
        for index in code.find_all("volatile", "__volatile__")
        if code[index - 1] not in ("asm", "__asm", "__asm__")
    ]
    on_device = [i for i in uses if outline.device_function_at(i) or not outline.function_at(i)]
    if not on_device or not outline.device_functions:
        return None
    graph = _Graph(code, outline)
    involved = graph.users_of(map(outline.outermost_at, on_device))
    # A template may be given what only host code names.
    if len(uses) > len(on_device) or any(map(graph.may_be_argument, involved)):
        involved |= graph.users_of(
            each for each in graph.declarations if graph.is_template_kernel(each)
        )
    if any(map(graph.is_used_unnamed, involved)):
        return set()
    # A template or a macro may hide that a function is handed volatile memory.
    in_step = graph.used_by(involved | set(filter(graph.has_unnamed_callers, graph.declarations)))
    return {
        function
        for function in outline.functions
        if function.space != "host" and outline.outermost_at(function.parameters) not in in_step
    }


class _Graph:
    """Which declarations of namespaces mention which. Host functions count for their lambdas."""

    def __init__(self, code: Code, outline: Outline) -> None:
        self._code = code
        self._outline = outline
        self._functions = {each.head: each for each in outline.functions}
        self.declarations = [each for each in outline.declarations if not each.scope.classes]
        self._named: dict[str, list[Declaration]] = defaultdict(list)
        for each in self.declarations:
            for name in self._names_of(each):
                self._named[name].append(each)

    def users_of(self, start: Iterable[Declaration | None]) -> set[Declaration]:
        """Those given, and all that mention them, however indirectly."""
        waiting = list(dict.fromkeys(filter(None, start)))
        found = set(waiting)
        names: set[str] = set()
        for each in waiting:
            fresh = set() if self._is_entry(each) else self._names_of(each) - names
            names |= fresh
            for index in self._code.find_all(*fresh):
                user = self._outline.outermost_at(index)
                if user and user not in found:
                    found.add(user)
                    waiting.append(user)
        return found

    def used_by(self, start: set[Declaration]) -> set[Declaration]:
        """Those given, and all that their device code mentions, other than kernels."""
        waiting, found = list(start), set(start)
        names: set[str] = set()
        for each in waiting:
            span = each.span
            if self._space(each) == "host" and not self._code.has(span, "__device__", "constexpr"):
                continue
            fresh = set(self._code.words[span.start : span.stop]) - names
            names |= fresh
            for used in (used for name in fresh for used in self._named.get(name, ())):
                if used not in found and self._space(used) != "kernel":
                    found.add(used)
                    waiting.append(used)
        return found

    def is_template_kernel(self, declaration: Declaration) -> bool:
        is_template = self._code.has(declaration.head, "template", "auto")
        return is_template and self._space(declaration) == "kernel"

    def may_be_argument(self, declaration: Declaration) -> bool:
        """Whether a template could be given it, or a lambda in it."""
        if self._space(declaration) == "host":
            return self._code.has(declaration.span, "__device__")
        return not self._code.has(declaration.head, "__global__") and not declaration.body

    def has_unnamed_callers(self, declaration: Declaration) -> bool:
        is_host = self._space(declaration) == "host"
        return bool(declaration.members) or is_host or _ANYTHING in self._names_of(declaration)

    def is_used_unnamed(self, declaration: Declaration) -> bool:
        code, names = self._code, self._names_of(declaration)
        if _ANYTHING in names or code.has(declaration.head, "virtual"):
            return True
        if self._space(declaration) not in ("device", "both"):
            return False
        name = function_name(code, declaration.head, declaration.parameters or 0).start
        after = (max(i, code.angles.get(i + 1, i)) + 1 for i in code.find_all(code[name]))
        return any(code[index] != "(" for index in after)

    def _space(self, declaration: Declaration) -> str:
        function = self._functions.get(declaration.head)
        return function.space if function else ""

    def _is_entry(self, declaration: Declaration) -> bool:
        """What launches a kernel, or calls a host function, does not run its code as a thread."""
        is_host = self._space(declaration) == "host"
        is_host &= not self._code.has(declaration.head, "constexpr", "auto")
        return is_host or self._code.has(declaration.head, "__global__")

    def _names_of(self, declaration: Declaration) -> set[str]:
        code, head = self._code, declaration.head
        start = after_template_heads(code, head.start)
        if code[start] == "using" and code[start + 2] == "=":
            return {code[start + 1]}
        is_class = declaration.parameters is None and code.has(range(start, head.stop), "{")
        names = set(class_names(code, declaration)) if is_class else set()
        if declaration.parameters is not None:
            name = function_name(code, head, declaration.parameters).start
            names |= {code[name], *qualifiers_of(code, name)}
        if not declaration.body:
            names |= {code[name] for name, _ in declared_names(code, range(start, head.stop))}
        return {name for name in names if name.isidentifier()} or {_ANYTHING}
