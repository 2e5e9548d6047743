"""Keeps GCC from vectorising a loop that adds up products, as in `sum += a[k] * b[k]`.

It would multiply in vectors and then add one by one, which is hardly faster and rounds twice. A
GPU, a checked block and a gang's lanes all round once, and one launch may mix the last two with it.
"""

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import has_assignment
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.unrolling import loop_body

_CALL = f"{ENGINE}stay_scalar()"


def keep_sums_fused(code: Code, function: Function) -> None:
    """Only the parentheses of a loop's head are edited, which a gang's own loops leave behind."""
    if "#pragma omp" in code.source(function.body):
        return  # OpenMP allows only plain heads.
    for loop in code.find_in(function.body, "for"):
        head = code.inside(loop + 1)
        ends = [index for index in code.outermost(head) if code[index] == ";"]
        step = range(ends[-1] + 1 if ends else 0, head.stop)
        if len(ends) == 2 and _may_sum(code, loop_body(code, loop, function), step):
            code.insert_before(head.stop, f"{', ' * bool(step)}{_CALL}")
    for loop in code.find_in(function.body, "while"):
        is_plain = code[loop + 1] == "(" and not has_assignment(code, code.inside(loop + 1))
        if is_plain and _may_sum(code, loop_body(code, loop, function), range(0)):
            code.insert_after(loop + 1, f"{_CALL}, ")


def _may_sum(code: Code, body: range, step: range) -> bool:
    """Whether it adds to a place that the step does not move. A call may hide the product."""
    counters = {code[index] for index in step if code.is_name(index)}
    for sign in code.find_in(body, "=") if code.has(body, "*", "(") else ():
        is_sum = code[sign - 1] in ("+", "-")
        last = sign - 1 - is_sum
        moves = code[last] == "]" and code.has(code.inside(code.partners.get(last, 0)), *counters)
        end = next((i for i in code.outermost(range(sign, body.stop)) if code[i] == ";"), sign)
        if not moves and (
            is_sum or (code.is_name(last) and code.has(range(sign, end), code[last]))
        ):
            return True
    return False
