"""Rewrites CUDA's own syntax as C++ that calls the engine, leaving every line where it was.

It reads the preprocessor's output, so macros, conditionals and headers need no rules of their own.
"""

import re
from dataclasses import dataclass, replace

from nvcc_plugin.source.cpp.code import Code, Location
from nvcc_plugin.source.cpp.declarators import after_template_heads
from nvcc_plugin.source.cpp.functions import Function, is_constexpr
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.tokens import tokenize
from nvcc_plugin.targets.cpu.rewrite.builtins import (
    order_vector_elements,
    pass_sizes_as_dim3,
    spell_out_qualifiers,
)
from nvcc_plugin.targets.cpu.rewrite.gangs import gang_versions
from nvcc_plugin.targets.cpu.rewrite.host_code import hide_symbols
from nvcc_plugin.targets.cpu.rewrite.kernels import refuse_lost_kernels, rewrite_kernel
from nvcc_plugin.targets.cpu.rewrite.launches import rewrite_launches
from nvcc_plugin.targets.cpu.rewrite.library import (
    redirect_library,
    redirect_new,
    redirect_shared_memsets,
)
from nvcc_plugin.targets.cpu.rewrite.locals import announce_locals
from nvcc_plugin.targets.cpu.rewrite.lockstep import functions_out_of_step
from nvcc_plugin.targets.cpu.rewrite.passes import has_statics_on_both_sides, merge_passes
from nvcc_plugin.targets.cpu.rewrite.progress import lanes_may_drift, mark_progress
from nvcc_plugin.targets.cpu.rewrite.shared import rewrite_shared
from nvcc_plugin.targets.cpu.rewrite.shared_size import count_shared
from nvcc_plugin.targets.cpu.rewrite.sums import keep_sums_fused
from nvcc_plugin.targets.cpu.rewrite.tables import expose_constant_tables
from nvcc_plugin.targets.cpu.rewrite.twin import without_main
from nvcc_plugin.targets.cpu.rewrite.unions import name_shared_unions
from nvcc_plugin.targets.cpu.rewrite.unrolling import unroll_loops
from nvcc_plugin.targets.cpu.rewrite.variables import register_instances, register_symbols

__all__ = [
    "Location",
    "Rewritten",
    "Style",
    "device_lines",
    "has_statics_on_both_sides",
    "merge_passes",
    "rewrite",
    "spell_out_qualifiers",
    "without_main",
]

_QUALIFIERS = ("__global__", "__device__", "__host__", "__constant__", "__managed__", "__shared__")
_UNINSTRUMENTED = "[[gnu::no_sanitize_thread]]"
_NVCC_PRAGMA = re.compile(r"^[ \t]*#pragma (?:unroll|nv_\w+|hd_warning_disable)\b.*", re.MULTILINE)


@dataclass(frozen=True)
class Style:
    is_observed: bool = False
    """Whether --sanitize or the access profile will follow the run."""
    host_attribute: str = ""
    """Goes before each host function."""
    unoptimized_attribute: str = ""
    unoptimized_lines: frozenset[int] = frozenset()
    """A device function that ends on one of these lines gets `unoptimized_attribute`."""
    unrolls: bool = False
    """Whether GCC optimises loops, and so must be told which to unroll and which to leave."""
    is_twin: bool = False
    """Whether this is the checked twin of a plain run, whose lanes make each access together."""
    watches_host: bool = False
    """Whether host code is instrumented too."""
    watches_locals: bool = False
    has_gangs: bool = False
    """Whether kernels get a gang version where they are fit for one."""


@dataclass(frozen=True)
class Rewritten:
    text: str
    needs_lockstep: bool
    """Whether device code may use `volatile`, and so count on a warp's lanes moving together."""
    has_gangs: bool


def rewrite(preprocessed: str, style: Style) -> Rewritten:
    code = Code(name_shared_unions(preprocessed))
    outline = Outline(code)
    out_of_step = functions_out_of_step(code, outline)
    uses_volatile = out_of_step is not None
    on_device = {each for each in outline.functions if each.space != "host"}
    in_step = set() if out_of_step is None else on_device - out_of_step
    marked = on_device if code.find_all("__activemask", "coalesced_threads") else in_step
    if style.is_twin:
        marked = marked | {each for each in on_device if lanes_may_drift(code, each)}
    for function in outline.device_functions if style.watches_locals else ():
        announce_locals(code, function)
    for function in marked:
        mark_progress(code, function)
    _erase_qualifiers(code)
    refuse_lost_kernels(code, outline)
    rewrite_launches(code)
    order_vector_elements(code, outline)
    pass_sizes_as_dim3(code, outline)
    shared = rewrite_shared(code, outline)
    for function in on_device - marked if style.unrolls else ():
        keep_sums_fused(code, function)
    unmarked = [each for each in outline.functions if each.space == "kernel" and each not in marked]
    gangs = gang_versions(code, outline, unmarked, unrolls=style.unrolls) if style.has_gangs else {}
    count_shared(code, outline, shared)
    redirect_library(code, outline, is_observed=style.is_observed)
    redirect_new(code, outline)
    if not style.is_observed:
        redirect_shared_memsets(code, {code[each.name] for each in shared})
    symbols = register_symbols(code, outline, is_observed=style.is_observed)
    if style.is_observed:
        expose_constant_tables(code, outline, symbols)
    register_instances(code, outline)
    hide_symbols(code, outline, symbols)
    if style.host_attribute and (style.is_observed or uses_volatile) and not style.watches_host:
        style = replace(style, host_attribute=f"{style.host_attribute} {_UNINSTRUMENTED}")
    for function in outline.functions:
        if function.space == "kernel":
            rewrite_kernel(
                code, function, gangs.get(function, ""), uses_volatile=function in in_step
            )
        elif attribute := _attribute_for(code, function, style, function in (out_of_step or ())):
            code.insert_before(_specifiers_start(code, function), f"{attribute} ")
        if style.unrolls and function in on_device and function not in marked:
            unroll_loops(code, function)
    return Rewritten(_without_nvccs_pragmas(code.render()), uses_volatile, bool(gangs))


def device_lines(preprocessed: str) -> set[Location]:
    code = Code(preprocessed)
    return {code.location(index) for each in Outline(code).device_functions for index in each.span}


def _without_nvccs_pragmas(text: str) -> str:
    """A raw string may have lines that look like them."""
    tokens = tokenize(text) if 'R"' in text and _NVCC_PRAGMA.search(text) else ()
    strings = [each for each in tokens if each.kind == "string" and "\n" in each.text]

    def kept(line: re.Match[str]) -> str:
        return line[0] * any(each.start < line.start() < each.end for each in strings)

    return _NVCC_PRAGMA.sub(kept, text)


def _erase_qualifiers(code: Code) -> None:
    for index in code.find_all(*_QUALIFIERS):
        code.erase(range(index, index + 1))
    for index in code.find_all("__launch_bounds__"):
        if code[index + 1] == "(":
            code.erase(range(index, code.skip(index + 1)))
    for index in code.find_all("__noinline__"):
        if code[index - 1] not in ("(", ",", "::", "["):
            code.replace(index, "__attribute__((noinline))")


def _attribute_for(code: Code, function: Function, style: Style, is_out_of_step: bool) -> str:
    if code.has(function.head, "always_inline", "__always_inline__", "requires"):
        return ""
    # Kernels may call a constexpr function that has no qualifier.
    if function.space == "host" and not is_constexpr(code, function.head):
        return style.host_attribute
    lines = style.unoptimized_lines
    is_listed = lines and code.location(function.body[-1]).line in lines
    attributes = [_UNINSTRUMENTED] if is_out_of_step and not style.is_observed else []
    return " ".join([*attributes, style.unoptimized_attribute] if is_listed else attributes)


def _specifiers_start(code: Code, function: Function) -> int:
    index = function.head.start
    while code[index] == "extern" and code[index + 1].startswith('"'):
        index += 2
    return after_template_heads(code, index)
