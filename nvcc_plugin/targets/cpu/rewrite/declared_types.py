"""Keeps `decltype` right for a variable that the rewriter has turned into a reference."""

from collections.abc import Iterable, Iterator, Sequence

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import qualified_start
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.shadowing import BEFORE_CONDITION, not_hidden


def keep_declared_types(code: Code, mentions_of_each: Iterator[Sequence[int]]) -> None:
    """Whatever else a name may mean is left as it is, unless that is a reference."""
    if code.find_all("decltype"):
        visible = (
            not_hidden(code, each, lambda name: code[name - 1] == "&") for each in mentions_of_each
        )
        _drop_references(code, {index for each in visible for index in each})


def _drop_references(code: Code, mentions: Iterable[int]) -> None:
    for index in mentions:
        start = qualified_start(code, index)
        is_operand = code.words[start - 2 : start] == ["decltype", "("] and code[index + 1] == ")"
        if is_operand:
            code.insert_before(start - 2, f" {ENGINE}Unreferenced<")
            code.insert_after(index + 1, " > ")
        elif code[index + 1] == ";" and _gives_its_type(code, start):
            name = code.spell(range(start, index + 1))
            code.insert_before(start, f"static_cast<{ENGINE}Unreferenced<decltype({name})>>(")
            code.insert_after(index, ")")


def _gives_its_type(code: Code, start: int) -> bool:
    """Whether `decltype(auto)` is deduced from the expression that begins here."""
    if code[start - 1] == "=":
        return code.words[start - 6 : start - 2] == ["decltype", "(", "auto", ")"]
    if code[start - 1] != "return":
        return False
    brace = code.enclosing(start)
    while brace >= 0 and _opens_statement(code, brace):
        brace = code.enclosing(brace)
    while code[brace - 1] not in ("", ";", "{", "}", "=", "(", ","):
        brace = min(brace - 1, code.partners.get(brace - 1, brace))
        if code.words[brace : brace + 3] == ["decltype", "(", "auto"]:
            return True
    return False


def _opens_statement(code: Code, brace: int) -> bool:
    if code[brace - 1] == ")":
        return code[code.partners.get(brace - 1, 0) - 1] in (*BEFORE_CONDITION, "catch")
    return code[brace - 1] in (";", "{", "}", ":", "else", "do", "try")
