"""Passes `#pragma unroll` on to GCC, which spells it otherwise and unrolls little unasked."""

import re

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.functions import Function

_PRAGMA = re.compile(r"#pragma unroll\b[ \t(]*(?:(\d+)[ \t)]*$)?", re.MULTILINE)
_MOST_COPIES = 32

# GCC warns that it ignores the pragma before a loop whose condition is more than a comparison.
_NOT_IN_CONDITION = ("(", "&", "|", "?", ",", "{", "and", "or", "not", "bitand", "bitor")


def unroll_loops(code: Code, function: Function) -> None:
    for loop in code.find_in(function.body, "for"):
        if pragma := unrolling_pragma(code, loop, function):
            code.insert_before(loop, pragma)


def unrolling_pragma(code: Code, loop: int, function: Function) -> str:
    """Only innermost loops are unrolled: with no known count, nested ones would multiply."""
    pragma = _PRAGMA.search(code.text, code.tokens[loop - 1].end, code.tokens[loop].start)
    if not pragma or not _is_simple(code, loop, function):
        return ""
    return f"\n#pragma GCC unroll {min(int(pragma[1] or _MOST_COPIES), _MOST_COPIES)}\n"


def loop_body(code: Code, loop: int, function: Function) -> range:
    """As far as the end of its first block or simple statement."""
    start = code.skip(loop + 1)
    rest = code.outermost(range(start, function.body.stop))
    return range(start, next((code.skip(i) for i in rest if code[i] in ("{", ";")), start))


def _is_simple(code: Code, loop: int, function: Function) -> bool:
    semicolons = [index for index in code.outermost(code.inside(loop + 1)) if code[index] == ";"]
    if len(semicolons) != 2:
        return False
    condition = range(semicolons[0] + 1, semicolons[1])
    has_loop = code.has(loop_body(code, loop, function), "for", "while")
    return code.has(condition, "<", ">") and not (
        has_loop or code.has(condition, *_NOT_IN_CONDITION)
    )
