"""Compiles one source file with nvcc, through the cache."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import compiled
from nvcc_plugin.errors import CompilerError, CudaError
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.gpu import head_start, split_compile
from nvcc_plugin.targets.gpu.shell_safety import Scratch, scratch_in
from nvcc_plugin.targets.gpu.unit import OUTPUT, Unit

_GCC_CARET = re.compile(r"^ +\| [ ~^]+\n", re.MULTILINE)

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


def compile_unit(unit: Unit) -> cache.Entry:
    """The entry has no output if the source turns out to need relocatable device code."""
    return cache.fetch(unit.key, lambda folder: _compile(unit, folder), force=unit.compiler.force)


def needs_relocatable_code(entry: cache.Entry) -> bool:
    return not (entry.folder / OUTPUT).exists()


def without_gcc_carets(log: str) -> str:
    """GCC compiles what nvcc made of a line, so its columns do not fit the user's."""
    return _GCC_CARET.sub("", log)


def asks_for_relocatable_code(log: str) -> bool:
    return bool(_NEEDS_RELOCATABLE_CODE.search(log))


def _compile(unit: Unit, folder: Path) -> cache.Made:
    """Our own way first. If that fails for any reason but the source's, nvcc has the last word."""
    if not unit.compiler.is_plain:
        try:
            return _our_way(unit, folder)
        except CompilerError as error:
            if _is_the_sources_fault(str(error), unit.project):
                raise
            reason = "a step failed"
        except CudaError:
            raise
        except Exception as error:  # Whatever our mistake was, it must not stop the cell.
            reason = repr(error)
        process.announce(f"# nvcc builds the file by itself, since our way did not work: {reason}")
    try:
        return _whole(unit, folder)
    except CompilerError as error:
        if not unit.forced_headers or _is_the_sources_fault(str(error), unit.project):
            raise
        with suppress(CompilerError):
            return _whole(unit._replace(forced_headers=()), folder)
        raise


def _is_the_sources_fault(log: str, project: Project) -> bool:
    """Whether the first error is on a line of the user's, and owes nothing to a header of ours."""
    from nvcc_plugin.build import diagnostics  # Slow to import, and most builds say nothing.

    first = next((d for d in diagnostics.parse(log, project.folder) if d.severity == "error"), None)
    is_in_source = first and first.place and Path(first.place.file) in project.files
    return bool(is_in_source) and not _OUR_DOING.search(log)


def _our_way(unit: Unit, folder: Path) -> cache.Made:
    with head_start.taken_for(unit) as finished:
        if finished:
            return _made(unit, folder, *finished)
    with scratch_in(folder, unit.project.folder) as scratch:
        if plan := split_compile.plan_for(unit, scratch):
            process.announce(f"{unit.command(scratch)}  # as these steps:")
            return _made(unit, folder, scratch, split_compile.run_plan(plan, unit.compiler))
    return _whole(unit, folder)


def _whole(unit: Unit, folder: Path) -> cache.Made:
    with scratch_in(folder, unit.project.folder) as scratch:
        command = unit.command(scratch, "-MD", "-MF", str(scratch.path / "unit.d"))
        return _made(unit, folder, scratch, process.capture(command))


def _made(unit: Unit, folder: Path, scratch: Scratch, done: process.Completed) -> cache.Made:
    """Takes what a compilation left in `scratch` into the cache entry's `folder`."""
    log = scratch.restore(done.output)
    if unit.source.suffix.lower() == ".cu":
        log = without_gcc_carets(log)
    if unit.flags.has("-rdc") or not asks_for_relocatable_code(log):
        if done.returncode:
            raise CompilerError(log)
        shutil.move(scratch.path / OUTPUT, folder / OUTPUT)
    read = scratch.files_read()
    made = compiled(log, unit.project, unit.source, unit.flags, read, unit.compiler.include_dirs)
    return made if any(scratch.path.glob("*.d")) else made._replace(reusable=False)
