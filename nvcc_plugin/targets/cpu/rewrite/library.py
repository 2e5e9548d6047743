"""Sends device code's calls of the C library, and its `new`, to the engine."""

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import Declaration
from nvcc_plugin.source.cpp.declarators import (
    BEFORE_EXPRESSION,
    qualified_start,
    split_at_commas,
    without_initializer,
)
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.shadowing import not_hidden

_LIBRARY = {
    "printf": f"{ENGINE}device_printf",
    "malloc": f"{ENGINE}device_malloc",
    "free": f"{ENGINE}device_free",
    "__assert_fail": f"{ENGINE}device_assert_fail",
    "__assert_rtn": f"{ENGINE}device_assert_rtn",
    "clock": "::nvcc_plugin::api::device_clock",
}
_OBSERVED_LIBRARY = _LIBRARY | {name: f"{ENGINE}observed_{name}" for name in ("memcpy", "memset")}
_AFTER_PARAMETERS = ("{", "const", "noexcept")


def redirect_library(code: Code, outline: Outline, *, is_observed: bool) -> None:
    for name, replacement in (_OBSERVED_LIBRARY if is_observed else _LIBRARY).items():
        calls = [index for index in code.find_all(name) if outline.device_function_at(index)]
        _redirect(code, name, calls, replacement)
        if name in ("malloc", "free"):
            _redirect_values(code, outline, name, replacement)


def _redirect_values(code: Code, outline: Outline, name: str, replacement: str) -> None:
    """As in `Owner{malloc(16), free}`, unless the program has something else of that name."""
    mentions = code.find_all(name)
    if all(outline.function_at(each) for each in mentions):
        uses = [each for each in mentions if outline.device_function_at(each)]
        for index in not_hidden(code, uses):
            is_last = code[index + 1] == ";" and code[index - 1] != ","
            if is_last or code[index + 1] in (",", ")", "}"):
                start = qualified_start(code, index)
                is_library = code.words[start:index] in ([], ["::"], ["std", "::"])
                if is_library and code[start - 1] in ("=", ",", "(", "{", "&", "return"):
                    code.erase(range(start, index))
                    code.replace(index, replacement)


def redirect_shared_memsets(code: Code, shared_names: set[str]) -> None:
    calls = [
        index
        for index in code.find_all("memset")
        if code[index + 2 + (code[index + 2] == "&")] in shared_names
    ]
    _redirect(code, "memset", calls, f"{ENGINE}shared_memset")


def _redirect(code: Code, name: str, calls: list[int], replacement: str) -> None:
    is_shared_name = not name.startswith("__") and any(
        _may_declare(code, index) for index in code.find_all(name)
    )
    for index in calls:
        start = _library_call_start(code, index)
        if start is None:
            continue
        code.erase(range(start, index))
        if is_shared_name and code[index - 2] != "std":
            ours = f"{ENGINE}PrintfAt{{__builtin_LINE()}}" if name == "printf" else replacement
            code.replace(index, _either(name, ours, is_global=start < index))
            for null in code.find_in(code.inside(index + 1), "__null"):
                code.replace(null, "nullptr")  # Once forwarded, NULL would be an integer.
        else:
            code.replace(index, replacement)
            if name == "printf":
                code.insert_after(index + 1, "__builtin_LINE(), ")


def _either(name: str, replacement: str, *, is_global: bool) -> str:
    """The program has something else of this name, so the compiler says which one a call means."""
    rivals = f"{ENGINE}rivals"
    using = (
        f"using ::{name}; using {rivals}::{name};" if is_global else f"using namespace {rivals};"
    )
    call = f"{name}(static_cast<decltype(__given)>(__given)...)"
    own = f"[&](auto&&... __given) -> decltype({call}) {{ return {call}; }}"
    return f"{ENGINE}own_or_library([&] {{ {using} return {own}; }}(), {replacement})"


def _may_declare(code: Code, index: int) -> bool:
    """False only for what is surely a call, or a member."""
    before = code[index - 1]
    if before in (".", "->") or code[index - 2] == "std":
        return False
    return code[index + 1] != "(" or before in ("*", "&", ">") or _follows_type(code, index)


def _follows_type(code: Code, index: int) -> bool:
    return code.is_name(index - 1) and code[index - 1] not in BEFORE_EXPRESSION


def _library_call_start(code: Code, index: int) -> int | None:
    """None for a declaration, a member, or a function in a namespace of the user's."""
    if code[index + 1] != "(" or code[index - 1] in (".", "->") or _follows_type(code, index):
        return None
    if code[code.skip(index + 1)] in _AFTER_PARAMETERS:
        return None
    if code[index - 1] != "::":
        return index
    if code[index - 2] == "std":
        return index - 3 if code[index - 3] == "::" else index - 2
    return None if _follows_type(code, index - 1) or index - 2 in code.angles else index - 1


def redirect_new(code: Code, outline: Outline) -> None:
    """A class's own `operator new` hides the engine's, so it gets one more that calls it."""
    declared = {each.parameters: each for each in outline.declarations}
    operators = [index for index in code.find_all("new") if code[index - 1] == "operator"]
    members = []
    for index in operators:
        parameters = code.skip(index + 1) if code[index + 1] == "[" else index + 1
        declaration = declared.get(parameters)
        if declaration is None:
            if code[index - 2] == "*" and outline.function_at(index):
                return  # A local class has one.
        elif code[index - 2] != "::" and _takes_only_a_size(code, parameters):
            if not declaration.scope.classes:
                return  # The program has replaced the global one.
            members.append((declaration, code.spell(range(index - 1, parameters))))
    uses = [
        index
        for index in code.find_all("new")
        if code[index - 1] != "operator" and code[index + 1] != "("
        if outline.device_function_at(index) or _initializes_a_member(code, outline, index)
    ]
    for index in uses:
        code.replace(index, f"new ({ENGINE}DeviceHeap{{}})")
    for declaration, operator in members if uses else ():
        _forward_new(code, declaration, operator)


def _initializes_a_member(code: Code, outline: Outline, index: int) -> bool:
    """That runs on the side of whoever makes the object."""
    member = outline.declaration_at(index)
    is_data = member is not None and member.parameters is None
    return bool(member and is_data and member.scope.classes and not code.has(member.head, "static"))


def _takes_only_a_size(code: Code, parameters: int) -> bool:
    rest = split_at_commas(code, code.inside(parameters))[1:]
    return all(without_initializer(code, each) != each for each in rest)


def _forward_new(code: Code, declaration: Declaration, operator: str) -> None:
    if not code.has(declaration.head, "delete"):
        promise = "noexcept " * code.has(declaration.head, "noexcept", "throw")
        code.insert_after(
            declaration.span[-1],
            f" static void* {operator}(::size_t __size, {ENGINE}DeviceHeap) {promise}"
            f"{{ return {operator}(__size); }}",
        )
