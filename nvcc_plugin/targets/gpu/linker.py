"""Links objects and the launch guard with nvcc, through the cache."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import link_inputs
from nvcc_plugin.build.flags import FILE, Flags
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.launch_guard import Guard, unguarded
from nvcc_plugin.targets.gpu.shell_safety import scratch_in
from nvcc_plugin.targets.protocol import Object, Program

PROGRAM = "program"
_UNGUARDED = "unguarded"


def link(
    compiler: Compiler,
    folder: Path,
    units: Sequence[Object],
    flags: Flags,
    guard: Guard | None = None,
) -> Program:
    """If the guard cannot be linked, the program is linked without it."""
    flags = flags.without("-x", "-include", "-I", "-isystem").plus(*compiler.runtime_flags)
    if not flags.has("-rdc") and any(b"__nv_relfatbin" in u.path.read_bytes() for u in units):
        flags = flags.plus("-rdc=true")
    if not flags.has("-rdc", "-dlto", "-l", FILE):
        flags = flags.plus("-nodlink")  # There is no device code to link, and trying is slow.

    def link_with(guarding: Sequence[str], entry_folder: Path) -> cache.Made:
        with scratch_in(entry_folder, folder) as scratch:
            objects = {scratch.plain(unit.path): unit.source for unit in units}
            # Objects go before the user's libraries, which are searched only once.
            objects_first = Flags.parse([*objects, *guarding, *flags.words])
            rest = ["-Xlinker", "--trace", "-o", str(scratch.path / PROGRAM)]
            done = process.capture(compiler.command(objects_first, rest, scratch))
            log = done.stderr
            for path, source in objects.items():
                log = log.replace(path, str(source))
            if done.returncode:
                raise CompilerError(scratch.restore(log))
            shutil.move(scratch.path / PROGRAM, entry_folder / PROGRAM)
            ours = (str(entry_folder.parent.parent), str(scratch.path))
            traced = (scratch.resolve(line) for line in done.stdout.splitlines())
            trace = "\n".join(line for line in traced if not line.startswith(ours))
        return cache.Made(log, link_inputs(folder, flags, compiler.library_dirs, trace))

    def make(entry_folder: Path) -> cache.Made:
        guarding = [str(guard.object_file), "-Xlinker", guard.linker_options] if guard else []
        # gold takes half the time. The usual linker has the last word on anything unusual.
        if flags.has("-nodlink") and not flags.has("-Xlinker") and shutil.which("ld.gold"):
            with suppress(CompilerError):
                if not (
                    made := link_with([*guarding, "-Xcompiler", "-fuse-ld=gold"], entry_folder)
                ).log:
                    return made
        if guard:
            with suppress(CompilerError):
                return link_with(guarding, entry_folder)
            (entry_folder / _UNGUARDED).touch()
        # The failure may have been a passing one, so the guard is tried again next time.
        return link_with((), entry_folder)._replace(reusable=not guard)

    digests = [unit.digest for unit in units]
    key = ["nvcc link", compiler.identity, folder, digests, guard and guard.digest, flags.words]
    entry = cache.fetch(key, make, force=compiler.force)
    program = Program(entry.folder / PROGRAM, entry.log)
    return unguarded(program, "linked") if (entry.folder / _UNGUARDED).exists() else program
