"""Tells whether a source has a `main`, and which other sources it includes, under these flags.

Where an `#if` has a say, the preprocessor is asked. It reads only the directives of the user's
files, which takes milliseconds and needs no CUDA headers.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import cache, process
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.errors import MissingToolError
from nvcc_plugin.source.project import Project, SourceFile
from nvcc_plugin.source.survey import MAIN, Include
from nvcc_plugin.toolchain.gpus import probe_machine
from nvcc_plugin.toolchain.host import TOOL_ENVIRONMENT, find_host_compiler
from nvcc_plugin.toolchain.nvcc import find_nvcc

_STANDARD_MACROS = re.compile(r"c?(limits|stdint|float|stdio|stdlib|unistd)(\.h)?|version")
_REACHED = re.compile(r"\breached_(\d+)")
_TELLING = re.compile(rf"^(?:reached_\d+|{MAIN})$", re.MULTILINE)


class Contents(NamedTuple):
    has_main: bool
    sources: frozenset[Path]
    """Those of the project's that it includes."""


def contents_of(project: Project, source: Path, flags: Flags) -> Contents:
    files = project.reached_from(source)
    has_main = any(file.survey.defines_main for file in files)
    included = frozenset(file.path for file in files[1:]).intersection(project.sources)
    has_conditions = any(str(line).startswith("#if") for f in files for line in f.survey.skeleton)
    if has_conditions and (has_main or included):
        is_cuda = source.suffix.lower() == ".cu" or flags.last("-x") == "cu"
        macros = [*(_nvccs_macros() if is_cuda else ()), *flags.macros]
        if live := _preprocessed(project, files, macros, flags):
            reached = {files[int(number)].path for number in _REACHED.findall(live)}
            return Contents(MAIN in live, included & reached)
    return Contents(has_main, included)


def _nvccs_macros() -> list[str]:
    """With no nvcc, those of the version that the CPU target speaks."""
    major, minor = 13, 0
    with suppress(MissingToolError):
        if nvcc := find_nvcc(probe_machine()):
            major, minor = nvcc.major, nvcc.minor
    versions = ("CUDART_VERSION", "CUDA_VERSION")
    return [
        *("-D__CUDACC__", "-D__NVCC__"),
        *(f"-D__CUDACC_VER_MAJOR__={major}", f"-D__CUDACC_VER_MINOR__={minor}"),
        *(f"-D{name}={major * 1000 + minor * 10}" for name in versions),
    ]


def _preprocessed(
    project: Project, files: list[SourceFile], macros: list[str], flags: Flags
) -> str:
    """Empty if the directives are wrong, which the build itself will explain."""
    compiler = find_host_compiler(flags.last("-ccbin"))
    numbers = {file.path: number for number, file in enumerate(files)}

    def spelled(line: str | Include, file: SourceFile) -> str:
        if isinstance(line, str):
            return line
        header = file.headers.get(line.name)
        if header:
            return f'#include "{numbers[header]}.h"'
        return f"#include <{line.name}>" if _STANDARD_MACROS.fullmatch(line.name) else ""

    texts = [
        "\n".join(
            [f"reached_{number}", *(spelled(line, file) for line in file.survey.skeleton), ""]
        )
        for number, file in enumerate(files)
    ]
    arguments = [compiler.path, "-E", "-P", "-w", "-x", "c++", *macros]
    arguments += [f"-std={flags.last('-std') or 'c++17'}"]
    arguments += [f"-I{project.folder / each}" for each in project.include_dirs]

    def make(folder: Path) -> cache.Made:
        for number, text in enumerate(texts):
            (folder / f"{number}.h").write_text(text, errors="surrogateescape")
        done = process.capture(process.Command([*arguments, "0.h"], folder, TOOL_ENVIRONMENT))
        is_lasting = not any("__has_include" in text for text in texts)
        return cache.Made(
            "" if done.returncode else " ".join(_TELLING.findall(done.stdout)), reusable=is_lasting
        )

    return cache.fetch(["directives", compiler.identity, arguments, texts], make).log
