"""Compiles all of a program's sources, each as a unit of its own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import cache, process
from nvcc_plugin.build.flags import FILE, Flags, flag_for_each
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.gpu import head_start
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.unit import OUTPUT, Unit
from nvcc_plugin.targets.gpu.unit_compile import compile_unit, needs_relocatable_code
from nvcc_plugin.targets.protocol import PUBLIC_INCLUDE_DIR, Object

_LINK_FLAGS = ("-l", "-L", "-Xlinker", "-Xnvlink", "-cudart", FILE)


class Build(NamedTuple):
    compiler: Compiler
    project: Project
    flags: Flags
    forced_headers: tuple[Path, ...]
    notices: tuple[str, ...]

    def relocatable(self) -> Build:
        return self._replace(flags=self.flags.plus("-rdc=true"))

    @property
    def compiling_flags(self) -> Flags:
        folders = [*self.project.include_dirs, PUBLIC_INCLUDE_DIR]
        flags = self.flags.plus(*flag_for_each("-I", folders))
        return flags.without("-lineinfo") if breaks_line_tables(self.project) else flags

    def unit(self, source: Path, *phase: str) -> Unit:
        names = (name for file in self.project.reached_from(source) for name in file.survey.names)
        uses_cuda = any(name.startswith("cuda") or name in ("thrust", "cub") for name in names)
        headers = self.forced_headers if source.suffix != ".c" and uses_cuda else ()
        flags = self.compiling_flags.without(*_LINK_FLAGS).plus(*phase)
        return Unit(self.compiler, self.project, source, flags, headers)


def breaks_line_tables(project: Project) -> bool:
    """nvcc writes the folder's name into the PTX unescaped, and ptxas then rejects it."""
    return '"' in str(project.folder)


def compile_all(build: Build, sources: Sequence[Path], *phase: str) -> list[Object]:
    """Relocatable device code can be slower, so it is used only once nvcc has asked for it."""
    units = [build.unit(source, *phase) for source in sources]
    head_start.note(units)
    known = [None if build.compiler.force else cache.find(unit.key) for unit in units]
    if not any(entry and needs_relocatable_code(entry) for entry in known):
        missing = [unit for unit, entry in zip(units, known, strict=True) if not entry]
        made = iter(process.parallel(compile_unit, missing))
        entries = [entry or next(made) for entry in known]
        if not any(map(needs_relocatable_code, entries)):
            return [
                Object(source, e.folder / OUTPUT, e.digest, e.log, build.notices, e.files_read)
                for source, e in zip(sources, entries, strict=True)
            ]
    return compile_all(build.relocatable(), sources, *phase)
