"""nvcc with its host compiler, as one build uses them."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import process
from nvcc_plugin.build.flags import FILE, Flags, path_flag
from nvcc_plugin.targets.gpu.shell_safety import Scratch
from nvcc_plugin.toolchain.host import HostCompiler
from nvcc_plugin.toolchain.nvcc import NVCC_ENVIRONMENT, Nvcc

_PATH_FLAGS = ("-I", "-L", "-isystem", "-include")


class Compiler(NamedTuple):
    nvcc: Nvcc
    host: HostCompiler
    force: bool = False
    is_plain: bool = False
    """nvcc runs its own steps, on the user's source alone."""

    @property
    def identity(self) -> str:
        return f"{self.nvcc.identity} {self.host.identity}"

    @property
    def include_dirs(self) -> list[str]:
        return [*self.nvcc.include_dirs, *self.host.include_dirs]

    @property
    def library_dirs(self) -> list[str]:
        return [*self.nvcc.library_dirs, *self.host.library_dirs]

    @property
    def runtime_flags(self) -> list[str]:
        """The wheels' nvcc does not find its own runtime library."""
        return path_flag("-L", Path(self.nvcc.library_dirs[-1]))

    def command(
        self, flags: Flags, rest: Sequence[str], scratch: Scratch, sources: Collection[str] = ()
    ) -> process.Command:
        """`sources` go first, since a library is searched only for what came before it."""
        words = list(sources)
        for flag in flags.items:
            if flag.name == FILE:
                words.append(scratch.plain(Path(flag.words[0])))
            elif flag.name in _PATH_FLAGS:
                paths = Flags((flag,)).values(flag.name)
                for path in paths:
                    words += [flag.name, scratch.plain(Path(path), in_a_flag=True)]
            else:
                words += flag.words
        if any(source.startswith(str(scratch.path)) for source in sources):
            words.append("-I.")  # For the stub that includes an awkwardly named source.
        environment = {**NVCC_ENVIRONMENT, "TMPDIR": str(scratch.path)}
        return process.Command([self.nvcc.path, *words, *rest], scratch.project_folder, environment)
