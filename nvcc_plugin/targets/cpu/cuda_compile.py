"""Rewrites a preprocessed CUDA source as C++, and compiles that."""

import re
from dataclasses import replace

from nvcc_plugin.errors import CompilerError
from nvcc_plugin.targets.cpu.prelude import Prelude, build_prelude, headers_to_precompile
from nvcc_plugin.targets.cpu.rewrite import (
    Location,
    Style,
    device_lines,
    rewrite,
    without_main,
)
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.unit import Unit
from nvcc_plugin.toolchain.architecture import DEFAULT_CAPABILITY

_MISSING_RETURN = re.compile(r":(\d+):\d+: warning: .*\[-Wreturn-type\]")
_INSTRUMENTED = "-fsanitize=thread"
# Before version 12, GCC takes this attribute to undo the command line's other options.
_UNFUSED = '[[gnu::optimize("fp-contract=off,no-strict-aliasing,no-omit-frame-pointer")]]'
_ERROR = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)
_NARROWED_POINTER = re.compile(r"cast from .* loses (?:precision|information)")

# Before version 15, Clang copies a struct by calling the C library, with no callback. CCCL copies
# ranges so, in headers that the rewriter does not see.
_OBSERVE_COPIES = "".join(
    f'\n__asm__(".set {name}, __tsan_{name}");\n' for name in ("memcpy", "memmove", "memset")
)

# runtime/checks/sanitize/ubsan.h says why these have other names.
_OWN_HANDLERS = "".join(
    f'\n__asm__(".set __ubsan_handle_{name}, __nvcc_plugin_{name}");\n'
    for name in (
        *(f"{each}_overflow" for each in ("add", "sub", "mul", "divrem", "negate", "float_cast")),
        *("shift_out_of_bounds", "out_of_bounds", "type_mismatch_v1"),
    )
)


def prelude_for(unit: Unit, clang_flags: list[str] | None = None) -> Prelude:
    if clang_flags is None:
        clang_flags = [_INSTRUMENTED] if unit.settings.is_observed else []
    headers = headers_to_precompile(unit.project, unit.source, unit.settings)
    return build_prelude(headers, unit.settings, clang_flags)


def compile_cuda(unit: Unit, preprocessed: str, prelude: Prelude) -> str:
    """Writes the unit's object, and gives the warnings."""
    text = _with_additions(unit, preprocessed)
    style = _style(unit, text)
    allowances: list[str] = []
    try:
        warnings = _compile(unit, text, style, prelude, allowances)
    except CompilerError as error:
        if not _only_narrows_pointers_on_device(str(error), text):
            raise
        # These forgive other mistakes too, of which there are now known to be none.
        allowances = ["-fms-extensions" if unit.settings.compiler.is_clang else "-fpermissive"]
        warnings = _compile(unit, text, style, prelude, allowances)
    # A GPU carries on when a function ends without returning a value. Optimised code does not.
    if lines := frozenset(map(int, _MISSING_RETURN.findall(warnings))):
        careful = replace(style, unoptimized_lines=lines)
        if rewrite(text, careful) != rewrite(text, style):
            _compile(unit, text, careful, prelude, allowances)
    return warnings


def _with_additions(unit: Unit, text: str) -> str:
    settings = unit.settings
    if unit.is_twin and not unit.uses_cccl:  # Its algorithms are kernels that `main` makes.
        text = without_main(text)
    if settings.capability != DEFAULT_CAPABILITY:
        call = f"{ENGINE}set_architecture({settings.capability})"
        text += f"\n[[maybe_unused]] static const bool __nvcc_plugin_architecture = {call};\n"
    if settings.is_observed and (settings.compiler.is_clang or unit.uses_cccl):
        text += "" if settings.is_apple else _OBSERVE_COPIES
    if settings.undefined_behaviour_flags:
        text += _OWN_HANDLERS
    return text


def _style(unit: Unit, text: str) -> Style:
    settings = unit.settings
    unoptimized = "[[clang::optnone]]" if settings.compiler.is_clang else '[[gnu::optimize("O0")]]'
    # Vector intrinsics that were declared with the optimiser on do not compile with it off.
    keeps_level = settings.optimizes_host_code or "intrin.h" in text or "arm_neon.h" in text
    # Clang unrolls unasked.
    unrolls = not (settings.is_observed or settings.is_for_debugger or settings.compiler.is_clang)
    unfused = _UNFUSED if settings.fuses_only_for_the_device else ""
    host_attribute = unfused if keeps_level else unoptimized
    return Style(
        settings.is_observed,
        host_attribute,
        unoptimized,
        unrolls=unrolls,
        has_gangs=settings.has_gangs,
        is_twin=unit.is_twin,
        watches_host=keeps_level or (settings.purpose == "sanitize" and not unit.is_twin),
        watches_locals=settings.purpose == "sanitize",
    )


def _compile(unit: Unit, text: str, style: Style, prelude: Prelude, allowances: list[str]) -> str:
    rewritten = rewrite(text, style)
    path = unit.scratch / "rewritten.ii"
    path.write_text(prelude.with_its_text(rewritten.text), "utf-8", "surrogateescape")
    flags = [*unit.settings.cuda_flags, *allowances, "-pipe"]
    if unit.settings.is_observed or rewritten.needs_lockstep:
        flags += [*unit.settings.instrumenting_flags, *unit.settings.undefined_behaviour_flags]
    if unit.settings.compiler.is_clang:
        flags += ["-Qunused-arguments", "-Wno-parentheses-equality", "-Wno-unused-value"]
        if language := [each for each in flags if each in (_INSTRUMENTED, *allowances)]:
            prelude = prelude_for(unit, language)
    flags += [*prelude.compiler_flags, "-c", str(path), *unit.output_flags]
    try:
        return unit.run_compiler(flags)
    except CompilerError:
        if not rewritten.has_gangs:
            raise
    # Either the mistake is the user's, and must be told once, or a type was not what it seemed.
    return _compile(unit, text, replace(style, has_gangs=False), prelude, allowances)


def _only_narrows_pointers_on_device(log: str, preprocessed: str) -> bool:
    """nvcc allows `(int)pointer` in device code, and leaves host code to the host's compiler."""
    errors = _ERROR.findall(log)
    if not errors or not all(_NARROWED_POINTER.match(message) for _, _, message in errors):
        return False
    places = {Location(f'"{file}"', int(line)) for file, line, _ in errors}
    return places <= device_lines(preprocessed)
