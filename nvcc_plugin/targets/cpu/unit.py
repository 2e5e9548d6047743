"""One source file on its way to an object, and how the compiler is run on it."""

import json
from dataclasses import dataclass
from pathlib import Path

from nvcc_plugin.source.project import Project, holds_nvidia_headers
from nvcc_plugin.targets.cpu import cccl
from nvcc_plugin.targets.cpu.settings import INCLUDE_DIR, Settings
from nvcc_plugin.targets.protocol import PUBLIC_INCLUDE_DIR

OBJECT = "unit.o"


def is_cuda(source: Path, settings: Settings) -> bool:
    return source.suffix.lower() == ".cu" or settings.flags.last("-x") == "cu"


@dataclass(frozen=True)
class Unit:
    project: Project
    source: Path
    settings: Settings
    folder: Path
    """Its entry in the cache."""
    is_twin: bool

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    @property
    def cache_root(self) -> str:
        return f"{self.folder.parent.parent}/"

    @property
    def toolchain_dirs(self) -> list[str]:
        installed = [str(self.settings.cccl.installed)] if self.settings.cccl else []
        return [str(INCLUDE_DIR), *installed, *self.settings.compiler.include_dirs]

    @property
    def uses_cccl(self) -> bool:
        return any(map(cccl.HEADER.fullmatch, self.project.foreign_headers(self.source)))

    @property
    def output_flags(self) -> list[str]:
        return ["-o", str(self.folder / OBJECT)]

    def preprocessed_file(self, name: str) -> Path:
        return self.scratch / f"{name}.ii"

    def reading_flags(self, name: str) -> list[str]:
        """They have the compiler list what it read in `name`.d."""
        chosen = self.settings.flags.values("-isystem")
        users = [each for each in chosen if not holds_nvidia_headers(self.project.folder / each)]
        flags = [f"-I{folder}" for folder in self.project.include_dirs]
        for folder in [str(self.scratch / "include"), *users, str(PUBLIC_INCLUDE_DIR)]:
            flags += ["-isystem", folder]
        for header in self.settings.flags.values("-include"):
            flags += ["-include", header]
        source = f"./{self.source}" if str(self.source).startswith(("-", "@")) else str(self.source)
        if (text := self.settings.texts.get(self.source)) is not None:
            copy = self.scratch / f"edited{self.source.suffix}"
            own_name = json.dumps(source, ensure_ascii=False)
            copy.write_text(f"#line 1 {own_name}\n{text}", "utf-8", "surrogateescape")
            flags, source = [*flags, "-iquote", str(self.source.parent)], str(copy)
        return [*flags, "-MD", "-MF", str(self.scratch / f"{name}.d"), source]

    def run_compiler(self, arguments: list[str]) -> str:
        """Gives its warnings."""
        return self.settings.run_compiler(arguments, self.project.folder).stderr
