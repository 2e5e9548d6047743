"""Finds the sources that a magic means, in `src/`, its groups and the notebook's folder."""

import glob
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from nvcc_plugin.build.entry_point import with_one_main
from nvcc_plugin.common.helper import Options
from nvcc_plugin.console import Console
from nvcc_plugin.errors import UsageError
from nvcc_plugin.files import tidy
from nvcc_plugin.notebook.workspace import SHARED_GROUP, Workspace
from nvcc_plugin.source.project import is_source
from nvcc_plugin.source.selection import Sources, locate


def select_one(workspace: Workspace, source: Path, options: Options) -> Sources:
    """`source` with the group `shared`."""
    if not is_source(source):
        raise UsageError(
            f"{workspace.shown(source)} was saved, but a header cannot be run. "
            "Include it from a source file."
        )
    shared = workspace.root / SHARED_GROUP
    candidates = _sources(workspace, [source, *workspace.sources_in(shared)], [shared])
    return with_one_main(candidates, options.compiler_args, None)


def select_many(
    workspace: Workspace, options: Options, cell: Path | None, console: Console
) -> Sources:
    """A group, the named files or all of `src/`. `cell` is a cell body that defines `main`."""
    groups = []
    home = workspace.root
    if options.group is not None:
        home = workspace.group_folder(options.group)
        groups = [home, workspace.root / SHARED_GROUP]
    named = [path for name in options.files for path in _locate(workspace, home, name)]
    found = named or workspace.sources_in(home)
    entry = _locate(workspace, home, options.main)[0] if options.main is not None else cell
    files = [path for path in (entry, *found) if path and is_source(path)]
    if not files:
        save = f"%%cuda_group_save -g {options.group}" if groups else "%%cuda"
        raise UsageError(
            f"Nothing to build: there are no source files in {workspace.shown(home)}/. "
            f"Save one first, with {save} --name main.cu."
        )
    files += [path for group in groups[1:] for path in workspace.sources_in(group)]
    choose = None if entry else partial(_choose_main, workspace)
    sources = with_one_main(_sources(workspace, files, groups), options.compiler_args, choose)
    built = {workspace.folder / each for each in sources.files}
    for name in options.files:
        left_out = [
            each for each in _locate(workspace, home, name) if Path(tidy(each)) not in built
        ]
        if not glob.has_magic(name) and left_out and is_source(left_out[0]):
            console.note(
                f"Note: {workspace.shown(left_out[0])} is not compiled by itself, since another "
                "file includes it or has the main that runs."
            )
        beside = workspace.folder / name
        if home / name in named and beside.is_file() and beside not in named:
            console.warn(
                f"Note: took {workspace.shown(home / name)}. "
                f"For the one beside the notebook: ./{name}"
            )
    return sources


def _sources(workspace: Workspace, files: Sequence[Path], groups: Sequence[Path]) -> Sources:
    folders = (*groups, workspace.root, workspace.folder)
    return Sources(workspace.folder, tuple(files), folders, workspace.root)


def _locate(workspace: Workspace, home: Path, name: str) -> list[Path]:
    """Reading is not confined to `src/`: a file may also be beside the notebook, or anywhere."""
    homes = () if name.startswith(("./", "../")) else (home, workspace.root)
    if files := locate(name, [*homes, workspace.folder]):
        return files
    raise UsageError(
        f"There is no file {name} in {workspace.shown(home)}/ or in the notebook's folder. "
        "%cuda_files lists the saved files."
    )


def _choose_main(workspace: Workspace, mains: Sequence[Path]) -> Path:
    recent = [each for each in mains if workspace.was_saved_by_this_kernel(workspace.folder / each)]
    if len(recent) == 1:
        return recent[0]
    example = str((recent or mains)[-1]).removeprefix(f"{workspace.shown(workspace.root)}/")
    raise UsageError(
        f"Several files define main: {', '.join(map(str, mains))}.\n"
        f"Pick one with --main, as in: --main {shlex.quote(example)}"
    )
