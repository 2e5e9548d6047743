"""`./result.out`: the program that was built last. A user's own file of that name is kept."""

import shutil
from pathlib import Path

from nvcc_plugin.console import Console
from nvcc_plugin.files import digest_of, file_digest, replace_file, text_if_any, write_atomically
from nvcc_plugin.notebook.workspace.saved import Workspace
from nvcc_plugin.process import locked

RESULT_OUT = "result.out"

_DIGEST = ".result.sha256"
"""Of the program that we wrote last. Without it, that program only counts as the user's."""

_written: set[str] = set()
"""The same for this kernel, whatever its `source_dir` was."""


def keep_program(workspace: Workspace, console: Console, binary: Path) -> None:
    path = workspace.folder / RESULT_OUT
    if path.is_dir() and not path.is_symlink():
        console.warn(f"Note: ./{RESULT_OUT} is a folder, so the program was not put there.")
        return
    program = binary.read_bytes()
    new = digest_of(program)
    with locked(workspace.folder):
        old = file_digest(path) if path.is_file() else None
        if path.is_symlink() or (old not in (None, new) and not _was_built_here(workspace, old)):
            what = f"a link to {path.readlink()}" if path.is_symlink() else "not a cell's program"
            backup = workspace.shown(_moved_aside(path, workspace))
            console.warn(f"./{RESULT_OUT} was {what}, and was moved to {backup} to make room.")
        if old != new or not path.exists():
            replace_file(path, program, is_program=True)
        if text_if_any(record := workspace.root / _DIGEST) != new:
            write_atomically(record, new.encode())
        _written.add(new)


def _was_built_here(workspace: Workspace, digest: str | None) -> bool:
    return digest in _written or digest == text_if_any(workspace.root / _DIGEST)


def _moved_aside(path: Path, workspace: Workspace) -> Path:
    """Of a link, only the link moves."""
    backup = workspace.backup_name(path)
    if path.is_symlink():
        backup.unlink(missing_ok=True)
        backup.symlink_to(path.resolve())
        path.unlink()
    else:
        shutil.move(path, backup, shutil.copyfile)
    return backup
