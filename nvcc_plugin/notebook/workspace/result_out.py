"""`./result.out`: the program that was built last. A user's own file of that name is kept."""

import shutil
from pathlib import Path

from nvcc_plugin.console import Console
from nvcc_plugin.files import digest_of, file_digest, replace_file, write_atomically
from nvcc_plugin.notebook.workspace.saved import Workspace
from nvcc_plugin.process import locked

RESULT_OUT = "result.out"

_DIGEST = ".result.sha256"
"""Of the program that we wrote last. Without it, that program only counts as the user's."""


def keep_program(workspace: Workspace, console: Console, binary: Path) -> None:
    path, record = workspace.folder / RESULT_OUT, workspace.root / _DIGEST
    if path.is_dir():
        console.warn(f"Note: ./{RESULT_OUT} is a folder, so the program was not put there.")
        return
    program = binary.read_bytes()
    new = digest_of(program)
    with locked(workspace.root / ".result.lock"):
        ours = record.read_text(errors="replace") if record.is_file() else ""
        old = file_digest(path) if path.is_file() else None
        if old not in (None, ours, new):
            what = (
                f"a link to {path.readlink()}" if path.is_symlink() else "a file that no cell built"
            )
            backup = workspace.shown(_moved_aside(path, workspace))
            console.warn(
                f"./{RESULT_OUT} was {what}, and the program that was built goes by that name. "
                f"It was moved to {backup}."
            )
        if old != new:
            replace_file(path, program, is_program=True)
        if ours != new:
            write_atomically(record, new.encode())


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
