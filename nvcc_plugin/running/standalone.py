"""Builds and runs files outside a notebook, and leaves nothing in the working folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from nvcc_plugin.build.entry_point import with_one_main
from nvcc_plugin.build.nameless import file_with
from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.console import Console
from nvcc_plugin.errors import UsageError
from nvcc_plugin.options import BuildOptions, RunOptions
from nvcc_plugin.results.place import source_name
from nvcc_plugin.results.run import RunResult
from nvcc_plugin.running import programs
from nvcc_plugin.running.execution import execute
from nvcc_plugin.source.project import CODE_SUFFIXES, SOURCE_SUFFIXES, is_source
from nvcc_plugin.source.selection import Sources, locate
from nvcc_plugin.vocabulary import worded


def select(
    folder: Path, names: Sequence[str], text: str | None, main: str | None, options: BuildOptions
) -> Sources:
    """A name is sought in the working folder, and then among the files that cells saved there."""
    folders = (folder, folder / "src")
    files = [path for name in (*filter(None, [main]), *names) for path in _locate(name, folders)]
    files += [] if text is None else [file_with(text.encode(errors="replace"))]
    files = [path for path in files if is_source(path)]
    if not files:
        raise UsageError(f"Name a source file: one that ends in {' '.join(SOURCE_SUFFIXES)}")
    candidates = Sources(folder, tuple(files), folders, folders[1])
    return with_one_main(candidates, options.compiler_args, None if main else _refuse_to_choose)


def build_and_run(
    sources: Sources, build: BuildOptions, run: RunOptions, console: Console
) -> RunResult:
    if build.show:
        return programs.show(sources, build, console)
    with programs.built(sources, build, run, console) as built, _runs(sources, run) as runs_folder:
        return execute(built, run, runs_folder, console)


def _locate(name: str, folders: Sequence[Path]) -> list[Path]:
    if files := locate(name, folders):
        return files
    if "\n" in name:
        raise UsageError(
            "This is a program's text, where a file's name belongs. Pass it as source=."
        )
    is_an_argument = not name.lower().endswith(CODE_SUFFIXES)
    advice = worded(" The program's own arguments go $before_arguments.") if is_an_argument else ""
    raise UsageError(f"There is no file {name} in {folders[0]}.{advice}")


def _refuse_to_choose(mains: Sequence[Path]) -> Path:
    message = "Several files define main: $files.\nName only one of them, or pick one with $main."
    raise UsageError(worded(message, files=", ".join(map(source_name, mains))))


@contextmanager
def _runs(sources: Sources, options: RunOptions) -> Iterator[Path]:
    if not options.launcher:
        yield beside_the_builds("runs")
        return
    shared = sources.folder / ".nvcc-plugin-runs"  # Other nodes see only the working folder.
    try:
        yield shared
    finally:
        with suppress(OSError):
            shared.rmdir()
