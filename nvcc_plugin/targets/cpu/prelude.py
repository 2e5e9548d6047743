"""Precompiles what a .cu file begins with: cuda_runtime.h, then its leading standard headers.

Only headers that come before any line of the user's own are taken, in their order, so the
precompiled header means just what their text would. Thrust is the exception: it is so large that
all its programs share one header.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nvcc_plugin import cache
from nvcc_plugin.build.dependencies import read_depfile
from nvcc_plugin.files import read_text
from nvcc_plugin.source.cpp.markers import without_nesting
from nvcc_plugin.source.project import Project
from nvcc_plugin.source.survey import survey
from nvcc_plugin.source.tokens import tokenize
from nvcc_plugin.targets.cpu import cccl
from nvcc_plugin.targets.cpu.settings import INCLUDE_DIR, Settings
from nvcc_plugin.targets.protocol import PUBLIC_INCLUDE_DIR

_INCLUDE = re.compile(r'#include[<"]([\w./+]+)[>"]')
_START = "#pragma nvcc_plugin start_of_prelude"
_END = "#pragma nvcc_plugin end_of_prelude"

# Under C++20, Clang 14 finds its own type ambiguous after a precompiled header, which renames it.
_VA_LIST, _RENAMED_VA_LIST = "typedef __builtin_va_list ", "typedef __nvcc_plugin_va_list "
_CLANG_ENDING = [f"{_VA_LIST}__nvcc_plugin_va_list;", _END]

# These are in the prelude already, or are read too quickly to be worth an entry of their own.
_QUICK_HEADER = re.compile(
    r"cuda(_runtime(_api)?)?\.h|device_launch_parameters\.h|(sys/(time|types)|unistd)\.h"
    r"|c(assert|ctype|float|limits|math|stddef|stdint|stdio|stdlib|string|time)"
    r"|(assert|ctype|float|limits|math|stdbool|stddef|stdint|stdio|stdlib|string|time)\.h"
)
_SLOW_HEADER = re.compile(
    r"algorithm|array|atomic|bitset|chrono|complex|deque|filesystem|fstream|functional|future"
    r"|iomanip|ios|iostream|istream|iterator|limits|list|map|memory|mutex|numeric|optional|ostream"
    r"|queue|random|regex|set|sstream|stack|stdexcept|string|string_view|thread|tuple|type_traits"
    r"|unordered_map|unordered_set|utility|valarray|variant|vector|bits/stdc\+\+\.h"
    r"|nvcc_plugin_torch\.h"
)
_LEAN_CMATH = "nvcc_plugin/lean_cmath.h"
_SPECIAL_FUNCTION = re.compile(
    r"laguerre|legendre|ellint|bessel|neumann|expint|hermite|riemann_zeta|hyperg|airy_|beta[fl]\b"
    r"|::\s*beta\b|\bbeta\s*[(<]|math_special_functions|MATH_SPEC_FUNCS"
)
_CUB_HEADER = re.compile(r"cub/.+")
_IFDEF = re.compile(r"#ifdef +([A-Za-z]\w*)(?:(?!#\s*(?:if|el|endif)).)*(?=#e)", re.DOTALL)
_STEERS_THRUST = re.compile(r"(THRUST|_?CCCL|_?LIBCUDACXX|_GLIBCXX)_\w+|NDEBUG|_\w+_SOURCE")


@dataclass(frozen=True)
class Prelude:
    header: Path
    is_for_clang: bool
    files_read: list[str]
    text_file: Path | None = None
    """If it is not precompiled, an output of the preprocessor that has its text."""

    @property
    def preprocessor_flags(self) -> list[str]:
        # Tracking would break the line at each system macro, and shift its columns.
        for_gcc = ["-fpch-preprocess", "-ftrack-macro-expansion=0"]
        return ["-include", str(self.header), *([] if self.is_for_clang else for_gcc)]

    @property
    def compiler_flags(self) -> list[str]:
        pch = f"{self.header}.clang"
        return ["-Xclang", "-include-pch", "-Xclang", pch] if self.is_for_clang else []

    def without_its_text(self, preprocessed: str) -> str:
        """GCC leaves a pragma in place of the text. Clang has no such mode."""
        if self.text_file:
            return preprocessed.partition(_START)[0] + _END + preprocessed.partition(_END)[2]
        if not self.is_for_clang:
            return preprocessed
        rest = preprocessed.partition(_END)[2].replace(_VA_LIST, _RENAMED_VA_LIST)
        return preprocessed.partition("\n")[0] + without_nesting(rest)

    def with_its_text(self, rewritten: str) -> str:
        """Puts back what the compiler cannot load from a precompiled header."""
        if not self.text_file:
            return rewritten
        text = read_text(self.text_file).partition(_START)[2].partition(_END)[0]
        return rewritten.replace(_END, text, 1)


def headers_to_precompile(project: Project, source: Path, settings: Settings) -> list[str]:
    if settings.flags.has("-include"):
        return []
    if not settings.cccl:
        lean = [] if _may_use_special_functions(project, source, settings) else [_LEAN_CMATH]
        return [*lean, *_leading_headers(project, source, _SLOW_HEADER.fullmatch)]
    if _can_share_thrust(project, source, settings):
        return ["nvcc_plugin/thrust/usual.h"]
    installed = settings.cccl.installed

    def is_slow(name: str) -> object:
        is_cccl = cccl.HEADER.fullmatch(name) and (installed / name).is_file()
        return is_cccl or _CUB_HEADER.fullmatch(name) or _SLOW_HEADER.fullmatch(name)

    names = _leading_headers(project, source, is_slow)
    return ["cub/cub.cuh" if _CUB_HEADER.fullmatch(name) else name for name in names]


def _may_use_special_functions(project: Project, source: Path, settings: Settings) -> bool:
    """A library's header may, unless it is the standard one's or our own."""
    texts = [*settings.flags.words, *(each.text for each in project.reached_from(source))]
    return any(map(_SPECIAL_FUNCTION.search, texts)) or not all(
        _QUICK_HEADER.fullmatch(name)
        or _SLOW_HEADER.fullmatch(name)
        or (INCLUDE_DIR / name).is_file()
        or (PUBLIC_INCLUDE_DIR / name).is_file()
        for name in project.foreign_headers(source)
    )


def _can_share_thrust(project: Project, source: Path, settings: Settings) -> bool:
    """Whether it includes Thrust, outside any #ifdef that is off, and sets none of it up."""
    files = project.reached_from(source)
    macros = {name for file in files for name in file.survey.macros}
    if any(map(_STEERS_THRUST.fullmatch, macros)):
        return False
    macros |= {value.partition("=")[0] for value in settings.flags.values("-D")}
    live = (_IFDEF.sub(lambda on: on[0] * (on[1] in macros), file.text) for file in files)
    return any(each.name.startswith("thrust/") for text in live for each in survey(text).includes)


def _leading_headers(project: Project, source: Path, is_slow: Callable[[str], object]) -> list[str]:
    file = project.files[source]
    folders = [source.parent, *project.include_dirs]
    names: list[str] = []
    line = ""
    for token in tokenize(file.text):
        line += token.text if token.is_code else ""
        if token.kind != "newline" or not line:
            continue
        match = _INCLUDE.fullmatch(line)
        if not match or not (_QUICK_HEADER.fullmatch(match[1]) or is_slow(match[1])):
            break
        if any(os.path.isfile(project.folder / each / match[1]) for each in folders):  # noqa: PTH113
            break
        names.append(match[1])
        line = ""
    while names and not is_slow(names[-1]):
        names.pop()
    return names


def plain_prelude(headers: list[str], text_file: Path) -> Prelude:
    """For GCC, which reads a header once in a third of the time that it takes to precompile it."""
    header = text_file.with_name("prelude.h")
    header.write_text("\n".join([_START, *_directives(headers), _END, ""]))
    return Prelude(header, is_for_clang=False, files_read=[], text_file=text_file)


def _directives(headers: list[str]) -> list[str]:
    in_order = sorted(["cuda_runtime.h", *headers], key=lambda name: name != _LEAN_CMATH)
    return [f"#include <{name}>" for name in in_order]


def build_prelude(headers: list[str], settings: Settings, clang_flags: list[str]) -> Prelude:
    """`clang_flags` change the language, and Clang wants them for the header too."""
    flags = [*settings.cuda_flags, *(clang_flags if settings.compiler.is_clang else [])]
    if "nvcc_plugin_torch.h" in headers:
        flags += [f"-isystem{each}" for each in settings.flags.values("-isystem")]

    def make(folder: Path) -> cache.Made:
        header, depfile = folder / "prelude.h", folder / "prelude.d"
        lines = _directives(headers)
        lines += _CLANG_ENDING if settings.compiler.is_clang else []
        header.write_text("\n".join([*lines, ""]))
        reading = [*flags, "-MD", "-MF", str(depfile), "-x", "c++-header", str(header)]
        if settings.compiler.is_clang:
            # Made from preprocessed text, it holds no macros that could expand a second time.
            text = folder / "prelude.ii"
            settings.run_compiler([*reading, "-E", "-o", str(text)])
            making = [*flags, "-w", "-fpch-instantiate-templates", "-x", "c++-header", str(text)]
            settings.run_compiler([*making, "-o", f"{header}.clang"])
        else:
            settings.run_compiler([*reading, "-o", f"{header}.gch"])
        files = [each for each in read_depfile(depfile) if each != str(header)]
        return cache.Made("\n".join(files), cache.Inputs(files, settings.compiler.include_dirs))

    entry = cache.fetch(["cpu prelude", settings.compiler.identity, flags, headers], make)
    return Prelude(entry.folder / "prelude.h", settings.compiler.is_clang, entry.log.splitlines())
