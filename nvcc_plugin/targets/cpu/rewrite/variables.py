"""Makes the device's global variables known to the engine."""

from collections.abc import Iterator

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import Scope, read_declaration
from nvcc_plugin.source.cpp.declarators import (
    qualified_start,
    statement_around,
    without_template_heads,
)
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.variables import (
    MEMORY_SPACES,
    DeviceVariable,
    global_variables,
    variables_in,
)
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.lookup import Lookup


def register_symbols(code: Code, outline: Outline, *, is_observed: bool) -> list[DeviceVariable]:
    """A device function's static variables count too. twin.py spaces the aligned ones apart.

    Returns the `global_variables`.
    """
    named = list(global_variables(code, outline))
    for statement, variable in [*named, *_static_locals(code, outline)]:
        code.insert_after(statement.stop, _registration(code, variable))
        has_own_pages = is_observed or variable.kind == "managed"
        code.insert_after(variable.name, f" [[gnu::aligned({4096 if has_own_pages else 256})]]")
    return [variable for _, variable in named]


def _static_locals(code: Code, outline: Outline) -> Iterator[tuple[range, DeviceVariable]]:
    specifiers = (
        index
        for index in code.find_all("static", *MEMORY_SPACES)
        if _may_specify_local(code, outline, index)
    )
    statements = dict.fromkeys(statement_around(code, index) for index in specifiers)
    for statement in filter(None, statements):
        for variable in variables_in(code, statement, None):
            yield statement, variable


def _may_specify_local(code: Code, outline: Outline, index: int) -> bool:
    """Whether a local variable's declaration may have this word. A local class's method is none."""
    if not outline.device_function_at(index) or code[code.enclosing(index)] != "{":
        return False
    if code[index] != "static":
        return code[index] != "__device__"
    return not read_declaration(code, range(index, code.skip(code.enclosing(index))), Scope()).body


def _registration(code: Code, variable: DeviceVariable) -> str:
    spelled = code.spell(range(qualified_start(code, variable.name), variable.name + 1))
    facts = f'"{code[variable.name]}", {ENGINE}SymbolKind::{variable.kind}'
    if variable.may_be_function:
        offer = f"[](auto __enter) -> decltype(__enter({spelled})) {{ __enter({spelled}); }}"
        entry = f"{ENGINE}enter_if_variable({offer}, {facts})"
        return f" [[maybe_unused]] static const bool __symbol_{variable.name} = {entry};"
    place = f"__builtin_addressof({spelled}), sizeof {spelled}"
    return f" static const {ENGINE}Symbol __symbol_{variable.name}({place}, {facts});"


def register_instances(code: Code, outline: Outline) -> None:
    """A variable template has no instances where it is declared, so each use enters its own."""
    found: list[DeviceVariable] = []
    for each in outline.declarations:
        rest = without_template_heads(code, each.head)
        is_template = rest != each.head and not each.body and not each.scope.classes
        if is_template and not code.has(rest, "constexpr"):
            found += variables_in(code, rest, each.scope)
    templates = Lookup(code, outline, [each for each in found if not each.may_be_function])
    for index in templates.mentions:
        close, function = code.closing_angle(index + 1), outline.function_at(index)
        if close and function and (variable := templates.meant_at(index, function)):
            start = qualified_start(code, index)
            if code.words[start - 2 : start] != ["decltype", "("]:
                kind = f"{ENGINE}SymbolKind::{variable.kind}"
                code.insert_before(start, f"{ENGINE}instance<{kind}, &")
                code.insert_after(close, " >()")
