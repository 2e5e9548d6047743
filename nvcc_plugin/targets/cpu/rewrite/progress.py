"""Has device code say which statement, and which turn of each loop, a thread is in.

A GPU's lanes meet again after a branch. The engine can tell which lanes are together, and which are
behind, only from this: addresses in optimised code follow neither the source's order nor its loops.
"""

import re

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.functions import Function, is_constexpr
from nvcc_plugin.source.cpp.statements import Statement, parse_block, try_parse_block
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE

_SCOPE = f"{ENGINE}Scope __nvcc_plugin_scope_{{}}; "
_TURN = f"{ENGINE}Turn __nvcc_plugin_turn_{{}}; "
_BARRIERS = ("__syncthreads", "__syncwarp", "sync")
_IN_MEMORY = r"(?:\]|->\s*\w+|[;{})]\s*\*\s*\w+)(?:\s*\.\s*\w+)*"
_STORE = re.compile(_IN_MEMORY + r"\s*(?:[-+*/|&^]?=(?!=)|\+\+|--)")


def lanes_may_drift(code: Code, function: Function) -> bool:
    """Whether lanes that skip a branch could start a loop's next turn before the others' stores.

    The order of addresses cannot prevent that, but marks are too slow to put in every loop.
    """
    if not (code.has(function.body, "for", "while") and code.has(function.body, "if", "switch")):
        return False
    body = try_parse_block(code, function.body[0])
    return any(
        code.has(loop.span, "if", "switch")
        and not code.has(loop.span, *_BARRIERS)
        and _STORE.search(code.spell(loop.span))
        for loop in (body.walk() if body else ())
        if loop.kind == "loop"
    )


def mark_progress(code: Code, function: Function) -> None:
    """Run this before the other rules, whose own text then follows the marks."""
    if is_constexpr(code, function.head) or not (body := parse_block(code, function.body[0])):
        return
    code.insert_after(function.body[0], " " + _SCOPE.format(function.body[0]))
    # A jump may not pass the objects that following a loop declares.
    follows_loops = not code.has(function.body, "goto") and not _has_case_inside_loop(body)
    for statement in body.walk():
        start = statement.span.start
        if statement.kind not in ("block", "try", "label", "labelled", "empty"):
            code.insert_before(start, f"{ENGINE}reach_statement({start}); ")
        if statement.kind == "loop":
            code.enclose(statement.span, _SCOPE.format(start) * follows_loops)
            code.enclose(statement.parts[0].span, _TURN.format(start) * follows_loops)
        elif statement.kind in ("if", "switch"):
            for part in statement.parts:
                if part.kind != "block":
                    code.enclose(part.span)
            # Braces around each `else if` would nest deeper than a compiler allows.
            for arm in statement.parts[: len(statement.conditions) - 1]:
                mark = f"{ENGINE}reach_statement({arm.span.stop})"
                code.insert_after(arm.span.stop, f" if ({mark}; false) {{}} else")


def _has_case_inside_loop(body: Statement) -> bool:
    """Whether a switch jumps into a loop, as Duff's device does."""
    waiting = [(body, False)]
    while waiting:
        statement, in_loop = waiting.pop()
        if statement.kind == "label" and in_loop:
            return True
        in_loop = statement.kind == "loop" or (in_loop and statement.kind != "switch")
        waiting += [(part, in_loop) for part in statement.parts]
    return False
