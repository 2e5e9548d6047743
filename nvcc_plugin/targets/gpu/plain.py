"""`--plain`: one ordinary nvcc command, for when anything else of ours is in doubt."""

import shutil
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.targets.gpu.compiling import Build
from nvcc_plugin.targets.gpu.linker import PROGRAM
from nvcc_plugin.targets.gpu.shell_safety import scratch_in
from nvcc_plugin.targets.gpu.unit_compile import without_gcc_carets
from nvcc_plugin.targets.protocol import Program


def build_plainly(build: Build) -> Program:
    """It is never reused, so the cache only gives the program a place."""
    compiler, project = build.compiler, build.project
    flags = build.compiling_flags.plus(*compiler.runtime_flags)

    def make(folder: Path) -> cache.Made:
        with scratch_in(folder, project.folder) as scratch:
            sources = [scratch.plain_source(each) for each in project.sources]
            output = ["-o", str(scratch.path / PROGRAM)]
            done = process.capture(compiler.command(flags, output, scratch, sources))
            log = without_gcc_carets(scratch.restore(done.output))
            if done.returncode:
                raise CompilerError(log)
            shutil.move(scratch.path / PROGRAM, folder / PROGRAM)
        return cache.Made(log, reusable=False)

    entry = cache.fetch(["plain nvcc", project.folder, project.sources], make)
    return Program(entry.folder / PROGRAM, entry.log, build.notices)
