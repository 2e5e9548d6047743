"""One source file with all that nvcc needs to compile it."""

from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import process
from nvcc_plugin.build.flags import Flags, flag_for_each
from nvcc_plugin.files import digest_of
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.shell_safety import Scratch

OUTPUT = "unit.o"


class Unit(NamedTuple):
    compiler: Compiler
    project: Project
    source: Path
    flags: Flags
    """With the phase: `-c`, `-ptx` or `-cubin`."""
    forced_headers: tuple[Path, ...] = ()

    @property
    def text(self) -> str:
        return self.project.files[self.source].text

    @property
    def recipe(self) -> list[object]:
        """All but the text."""
        how = [self.flags.words, self.forced_headers, self.compiler.is_plain]
        return ["nvcc", self.compiler.identity, self.project.folder / self.source, *how]

    @property
    def key(self) -> list[object]:
        return [*self.recipe, digest_of(self.text.encode(errors="surrogateescape"))]

    def command(self, scratch: Scratch, *more: str) -> process.Command:
        forcing = flag_for_each("-include", self.forced_headers)
        rest = ["-o", str(scratch.path / OUTPUT), *more]
        source = scratch.plain_source(self.source)
        return self.compiler.command(self.flags.plus(*forcing), rest, scratch, [source])
