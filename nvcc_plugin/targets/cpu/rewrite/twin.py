"""Spares the checked twin the body of `main`, which is most of the work of compiling a cell."""

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline


def without_main(preprocessed: str) -> str:
    """The text is returned as it is if any device code may exist only because `main` uses it."""
    code = Code(preprocessed)
    functions = Outline(code).functions
    # Names that the rewriter makes hold tokens' numbers, which must stay the same in both objects.
    if not functions or functions[-1].body.stop != len(code):
        return preprocessed
    last = functions[-1]
    is_main = code[last.parameters - 1] == "main" and last.space == "host"
    # A pragma would stay behind, with no statement after it.
    if not is_main or code.has(last.body, "__device__") or "#pragma" in code.source(last.body):
        return preprocessed
    if not all(_is_always_compiled(code, each) for each in functions if each.space == "kernel"):
        return preprocessed
    code.erase(code.inside(last.body.start))
    return code.render()


def _is_always_compiled(code: Code, kernel: Function) -> bool:
    heads = (kernel.head, *kernel.prototypes)
    is_on_demand = any(code.has(each, "template", "auto", "static", "inline") for each in heads)
    return not is_on_demand and code.enclosing(kernel.head.start) < 0
