"""What each magic does with its options. Imported by the first magic that runs, not on loading."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from nvcc_plugin import display as reports
from nvcc_plugin import process
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.cache import eviction
from nvcc_plugin.common.helper import Options
from nvcc_plugin.errors import CudaError, RunError, UsageError
from nvcc_plugin.files import read_text, tidy
from nvcc_plugin.notebook import between_cells
from nvcc_plugin.notebook.cells import Body
from nvcc_plugin.notebook.console import NotebookConsole
from nvcc_plugin.notebook.run_body import is_code, with_body
from nvcc_plugin.notebook.saving import lines_above, save_body
from nvcc_plugin.notebook.selection import select_many, select_one
from nvcc_plugin.notebook.vocabulary import NOTEBOOK
from nvcc_plugin.notebook.workspace import Workspace
from nvcc_plugin.notebook.workspace.result_out import keep_program
from nvcc_plugin.options import BuildOptions, RunOptions
from nvcc_plugin.results.place import is_cell, source_name
from nvcc_plugin.results.run import RunResult
from nvcc_plugin.running import programs
from nvcc_plugin.running.execution import execute
from nvcc_plugin.running.task import task
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.source.slots import in_a_slot
from nvcc_plugin.source.survey import survey


class MagicUse(NamedTuple):
    """One use of a magic."""

    shell: InteractiveShell
    options: Options
    body: Body
    local_variables: dict[str, object]
    """Those of the function that uses the magic, if one does."""
    workspace: Workspace
    console: NotebookConsole


def perform(
    magic: str,
    shell: InteractiveShell,
    options: Options,
    body: Body,
    scope: dict[str, object],
    source_dir: str,
) -> str | None:
    console = NotebookConsole(shell)
    between_cells.install(shell)
    vocabulary = NOTEBOOK._replace(
        header_folders=f"{source_dir}/, the notebook's folder", lines_above=lines_above
    )
    try:
        with task(console, vocabulary, verbose=options.verbose):
            local_variables = {} if scope is shell.user_ns else scope
            workspace = Workspace(Path.cwd(), Path(tidy(Path.cwd() / source_dir)))
            return _ACTIONS[magic](
                MagicUse(shell, options, body, local_variables, workspace, console)
            )
    except CudaError as error:
        if not options.no_raise_error:
            raise
        console.warn(str(error))
        if options.result:
            shell.user_ns[options.result] = RunResult.of_failure(error)
        return None
    finally:
        console.clear_status()


def _cuda(use: MagicUse) -> str | None:
    options, workspace = use.options, use.workspace
    runs = options.compile or options.inspects or options.show
    with ExitStack() as until_built, ExitStack() as until_shown:
        if options.name is not None and runs:  # Another notebook may be saving the same name.
            until_built.enter_context(process.locked(workspace.root / ".build.lock"))
        path = save_body(workspace, use.body, options, use.console)
        if options.module:
            _bind_module(use, options.module, select_one(workspace, path, options))
        elif options.name is None or runs:
            if is_cell(path) and not (options.result and _has_debug_lines(options)):
                path = until_shown.enter_context(in_a_slot(path, path.parent))
            sources = select_one(workspace, path, options)
            _show(use, _result(use, sources, until_built, keeps_program=not is_cell(path)))
        elif options.inputs or options.outputs or options.inout or options.args or options.stdin:
            use.console.warn("Note: the cell was only saved. To run it too, add --compile.")
    return None if options.name is None else f"File written in {path}"


def _bind_module(use: MagicUse, name: str, sources: Sources) -> None:
    from nvcc_plugin.kernels.module import build_module

    options, console = use.options, use.console
    module = build_module(sources, options.part(BuildOptions), console, no_checks=options.no_checks)
    _assign(use, {name: module})
    console.clear_status()
    console.say(f"{name} = {module}")


def _cuda_run(use: MagicUse) -> None:
    if not is_code(use.body.text):
        return _run_saved_files(use, None)
    cell = save_body(use.workspace, use.body, use.options, use.console)
    if _has_debug_lines(use.options):
        return _run_saved_files(use, cell)
    with in_a_slot(cell, cell.parent) as steady:
        return _run_saved_files(use, steady)


def _has_debug_lines(options: Options) -> bool:
    """A program that is kept must then name its own text, which a slot will not go on holding."""
    return Flags.parse(options.compiler_args).has("-g", "-G", "-lineinfo")


def _run_saved_files(use: MagicUse, cell: Path | None) -> None:
    workspace, options = use.workspace, use.options
    is_entry = cell and survey(read_text(cell)).defines_main
    sources = select_many(workspace, options, cell if is_entry else None, use.console)
    if cell and not is_entry:
        sources = with_body(sources, cell)
    use.console.say(f"Building {', '.join(map(source_name, sources.files))}")
    _show(use, _result(use, sources, ExitStack(), keeps_program=True))


def _result(
    use: MagicUse, sources: Sources, until_built: ExitStack, *, keeps_program: bool
) -> RunResult:
    build, console = use.options.part(BuildOptions), use.console
    if build.show:
        return programs.show(sources, build, console)
    runs_folder = use.workspace.own_folder(".runs")
    run = use.options.part(
        RunOptions,
        inputs=_values(use, "--in", use.options.inputs),
        inout=_values(use, "--inout", use.options.inout),
        keeps_reports=bool(use.options.result),
    )
    keep = partial(keep_program, use.workspace, console) if keeps_program else None
    with programs.built(sources, build, run, console, keep) as built:
        until_built.close()
        return execute(built, run, runs_folder, console, console.timeit)


def _values(use: MagicUse, option: str, names: Sequence[str]) -> dict[str, object]:
    variables = ChainMap(use.local_variables, use.shell.user_ns)
    for name in names:
        if name not in variables:
            raise UsageError(
                f"{option} names `{name}`, but the notebook has no such variable. "
                "Run the cell that defines it first."
            )
    return {name: variables[name] for name in names}


def _show(use: MagicUse, result: RunResult) -> None:
    options = use.options
    use.console.clear_status()
    reports.present(result, use.console, display, sanitized=options.sanitize)
    if result.failure and not options.no_raise_error:
        raise RunError(result.failure).of_kind(result.failure_kind)
    if result.failure:
        use.console.warn(result.failure)
    _assign(use, {**result.arrays, **({options.result: result} if options.result else {})})


def _assign(use: MagicUse, values: Mapping[str, object]) -> None:
    use.shell.user_ns.update(values)
    for name in values:
        if name in use.local_variables:
            use.console.warn(
                f"Warning: the notebook's global `{name}` was set, and the function's own `{name}` "
                "is unchanged: a magic cannot assign to a local variable. In a function, use "
                "nvcc_plugin.run, which returns its result and its arrays."
            )


def _cuda_group_save(use: MagicUse) -> None:
    save_body(use.workspace, use.body, use.options, use.console)


def _cuda_group_delete(use: MagicUse) -> None:
    assert use.options.group is not None
    deleted, kept = use.workspace.delete_group(use.options.group)
    for path in deleted:
        use.console.say(f"Deleted {use.workspace.shown(path)}")
    for path in kept:
        use.console.warn(f"Kept {use.workspace.shown(path)}: it is not as a cell saved it.")
    if not deleted and not kept:
        use.console.say(f"The group {use.options.group} has no files.")


def _cuda_files(use: MagicUse) -> None:
    from nvcc_plugin.notebook.file_tree import file_tree

    for name in use.options.delete:
        use.console.say(f"Deleted {use.workspace.shown(use.workspace.delete(name))}")
    use.console.say(file_tree(use.workspace))


def _cuda_info(use: MagicUse) -> None:
    from nvcc_plugin.status import machine_summary

    use.console.working_on("Looking at this machine")
    use.console.say(machine_summary(use.options.part(BuildOptions)))


def _cuda_cache(use: MagicUse) -> None:
    from nvcc_plugin.status import cache_summary

    if use.options.clear:
        use.console.working_on("Waiting for other notebooks' cells")
        eviction.clear()
    use.console.say(cache_summary())


def _cuda_report(use: MagicUse) -> None:
    from nvcc_plugin.inspection.report_files import read_reports

    if not use.options.files:
        raise UsageError("Name a report: %cuda_report FILE.ncu-rep")
    use.console.working_on("Reading the report")
    profiles = read_reports(use.options.files, use.workspace.folder)
    if use.options.result and len(profiles) > 1:
        raise UsageError(
            "--result holds one kind of profile. Read Nsight Compute's and Nsight Systems' "
            "reports with a %cuda_report each."
        )
    use.console.clear_status()
    for profile in profiles:
        display(reports.profile_report(profile))
    if use.options.result:
        _assign(use, {use.options.result: RunResult("", 0, "gpu", None, profile=profiles[0])})


_ACTIONS: dict[str, Callable[[MagicUse], str | None]] = {
    "cuda": _cuda,
    "cuda_run": _cuda_run,
    "cuda_group_save": _cuda_group_save,
    "cuda_group_run": _cuda_run,
    "cuda_group_delete": _cuda_group_delete,
    "cuda_files": _cuda_files,
    "cuda_info": _cuda_info,
    "cuda_cache": _cuda_cache,
    "cuda_report": _cuda_report,
}
