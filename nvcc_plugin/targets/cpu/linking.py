"""Links the user's objects and the runtime into one self-contained program."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import link_inputs
from nvcc_plugin.build.flags import FILE
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.targets.cpu.runtime_parts import build_part, parts_used_by
from nvcc_plugin.targets.cpu.settings import Settings
from nvcc_plugin.targets.cpu.system_calls import CLOSING_FLAG, can_have_any_page_closed
from nvcc_plugin.targets.cpu.unsupported import is_nvidia_library
from nvcc_plugin.targets.protocol import Object, Program

_PROGRAM = "program"

# See runtime/checks/sanitize/wrappers.h.
_WATCHED = ("malloc", "calloc", "realloc", "free", "_Znwm", "_Znam", "fwrite", "__assert_fail")


def link(
    objects: Sequence[Object],
    runtime: Sequence[cache.Entry],
    settings: Settings,
    folder: Path,
    *,
    force: bool,
) -> Program:
    flags = _link_flags(settings)

    def make(output: Path) -> cache.Made:
        inputs = link_inputs(folder, settings.flags, settings.compiler.library_dirs)
        own = [each.path for each in objects]
        given = [Path(each) for each in inputs.files if each.endswith((".o", ".a"))]
        used = process.parallel(partial(build_part, settings=settings), parts_used_by(own + given))
        # Of two instances of a template, the first wins: it must be the uninstrumented one.
        files = [each.folder / "part.o" for each in (*runtime, *used)] + own
        arguments = [*map(str, files), *flags, "-o", str(output / _PROGRAM)]
        is_all_known = settings.makes_plain_elf and not settings.flags.has(FILE, "-l", "-Xlinker")
        if is_all_known and settings.purpose == "run" and can_have_any_page_closed(own):
            arguments.append(CLOSING_FLAG)
        try:
            done = _run_linker([*arguments, "-Wl,-t"], settings, folder)
        except CompilerError as error:
            raise CompilerError(_name_sources(str(error), objects)) from None
        ours = str(output.parent.parent)
        trace = "\n".join(line for line in done.stdout.splitlines() if not line.startswith(ours))
        inputs = link_inputs(folder, settings.flags, settings.compiler.library_dirs, trace)
        return cache.Made(_name_sources(done.stderr, objects), inputs)

    digests = [each.digest for each in runtime] + [each.digest for each in objects]
    key = ["cpu program", settings.compiler.identity, digests, flags, str(folder)]
    entry = cache.fetch(key, make, force=force)
    return Program(entry.folder / _PROGRAM, entry.log)


def _link_flags(settings: Settings) -> list[str]:
    given = settings.flags
    flags = [*given.values(FILE), *settings.passed_on, "-pthread"]
    flags += [f"-L{each}" for each in given.values("-L")]
    flags += [f"-l{name}" for name in given.values("-l") if not is_nvidia_library(name)]
    flags += [word for each in given.values("-Xlinker") for word in ("-Xlinker", each)]
    if settings.purpose != "profile" and not settings.is_apple:
        flags += [f"-Wl,--wrap={name}" for name in _WATCHED]
    return flags


def _run_linker(arguments: list[str], settings: Settings, folder: Path) -> process.Completed:
    """gold takes a third of the time, but the usual linker has the last word on a failure."""
    if not settings.is_apple and shutil.which(f"{settings.compiler.machine}-ld.gold"):
        try:
            return settings.run_compiler(["-fuse-ld=gold", *arguments], folder)
        except CompilerError:
            pass
    return settings.run_compiler(arguments, folder)


def _name_sources(log: str, objects: Sequence[Object]) -> str:
    for each in objects:
        log = log.replace(str(each.path), str(each.source))
    return log
