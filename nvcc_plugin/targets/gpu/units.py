"""Compiles one source file with nvcc, through the cache."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import compiled, read_depfile
from nvcc_plugin.build.flags import Flags, path_flag
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.files import digest_of
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.gpu import split_compile
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.host_prefix import compile_host
from nvcc_plugin.targets.gpu.shell_safety import Scratch, scratch_in

OUTPUT = "unit.o"

_GCC_CARET = re.compile(r"^ +\| [ ~^]+\n", re.MULTILINE)
"""GCC compiles what nvcc made of a line, so its columns do not fit the user's."""

_OUR_DOING = re.compile(
    r"nvcc_plugin_(fetch|location)|WithRemovedFields|gpu/compat/|internal (compiler )?error"
    r"|(?i:catastrophic error: (?!cannot open source))"
)

_NEEDS_RELOCATABLE_CODE = re.compile(
    "requires separate compilation mode"
    "|Unresolved extern function"
    "|extern declaration of the entity .* is treated as a static definition"
    "|static-global-template-stub=true"
)


class Unit(NamedTuple):
    compiler: Compiler
    project: Project
    source: Path
    flags: Flags
    """With the phase: `-c`, `-ptx` or `-cubin`."""
    forced_headers: tuple[Path, ...] = ()

    @property
    def key(self) -> list[object]:
        text = self.project.files[self.source].text.encode(errors="surrogateescape")
        place = self.project.folder / self.source
        how = [self.flags.words, self.forced_headers, self.compiler.is_plain]
        return ["nvcc", self.compiler.identity, place, digest_of(text), *how]


def compile_unit(unit: Unit) -> cache.Entry:
    """The entry has no output if the source turns out to need relocatable device code."""
    return cache.fetch(unit.key, lambda folder: _compile(unit, folder), force=unit.compiler.force)


def needs_relocatable_code(entry: cache.Entry) -> bool:
    return not (entry.folder / OUTPUT).exists()


def asks_for_relocatable_code(log: str) -> bool:
    return bool(_NEEDS_RELOCATABLE_CODE.search(log))


def _compile(unit: Unit, folder: Path) -> cache.Made:
    """Our own way first. If that fails for any reason but the source's, nvcc has the last word."""
    if not unit.compiler.is_plain:
        try:
            return _attempt(unit, folder, _run_our_way)
        except CompilerError as error:
            if _is_the_sources_fault(str(error), unit.project):
                raise
        except OSError:
            pass
        process.announce("# That failed, so nvcc builds the file by itself.")
    try:
        return _attempt(unit, folder, _run_whole)
    except CompilerError as error:
        if not unit.forced_headers or _is_the_sources_fault(str(error), unit.project):
            raise
        with suppress(CompilerError):
            return _attempt(unit._replace(forced_headers=()), folder, _run_whole)
        raise


def _is_the_sources_fault(log: str, project: Project) -> bool:
    """Whether the first error is on a line of the user's, and owes nothing to a header of ours."""
    from nvcc_plugin.build import diagnostics  # Slow to import, and most builds say nothing.

    first = next((d for d in diagnostics.parse(log, project.folder) if d.severity == "error"), None)
    is_in_source = first and first.place and Path(first.place.file) in project.files
    return bool(is_in_source) and not _OUR_DOING.search(log)


def _attempt(
    unit: Unit, folder: Path, run: Callable[[Unit, Scratch], process.Completed]
) -> cache.Made:
    with scratch_in(folder, unit.project.folder) as scratch:
        done = run(unit, scratch)
        log = scratch.restore(done.output)
        if unit.source.suffix.lower() == ".cu":
            log = _GCC_CARET.sub("", log)
        if unit.flags.has("-rdc") or not asks_for_relocatable_code(log):
            if done.returncode:
                raise CompilerError(log)
            shutil.move(scratch.path / OUTPUT, folder / OUTPUT)
        depfiles = list(scratch.path.glob("*.d"))
        read = [scratch.resolve(name) for depfile in depfiles for name in read_depfile(depfile)]
        read = [name for name in read if not name.startswith(str(scratch.path))]
    made = compiled(log, unit.project, unit.source, unit.flags, read, unit.compiler.include_dirs)
    return made if depfiles else made._replace(reusable=False)


def _run_our_way(unit: Unit, scratch: Scratch) -> process.Completed:
    command = _command(unit, scratch)
    plan = unit.source.suffix.lower() == ".cu" and split_compile.read_plan(command, scratch.path)
    if not plan:
        return _run_whole(unit, scratch)
    process.announce(f"{command}  # as these steps:")
    return split_compile.run_plan(plan, scratch.path, partial(compile_host, unit.compiler))


def _run_whole(unit: Unit, scratch: Scratch) -> process.Completed:
    return process.capture(_command(unit, scratch, "-MD", "-MF", str(scratch.path / "unit.d")))


def _command(unit: Unit, scratch: Scratch, *more: str) -> process.Command:
    forcing = (word for each in unit.forced_headers for word in path_flag("-include", each))
    rest = ["-o", str(scratch.path / OUTPUT), *more]
    source = scratch.plain_source(unit.source)
    return unit.compiler.command(unit.flags.plus(*forcing), rest, scratch, [source])
