"""Takes a cell's body to a file."""

from contextlib import suppress
from pathlib import Path

from nvcc_plugin.common.helper import Options
from nvcc_plugin.console import Console
from nvcc_plugin.errors import UsageError
from nvcc_plugin.files import digest_of, file_digest
from nvcc_plugin.notebook.cells import Body
from nvcc_plugin.notebook.workspace import Workspace
from nvcc_plugin.notebook.workspace.cell_files import write_cell
from nvcc_plugin.source.typography import with_plain_spaces

_LARGEST_CELL_BYTES = 16 << 20

_saved_cells: dict[Path, tuple[str, int]] = {}


def lines_above(file: str) -> int:
    """In the cell that saved `file`. It is 0 if none did, or if the file has changed since."""
    with suppress(KeyError, OSError):
        digest, count = _saved_cells[Path(file).absolute()]
        return count if digest == file_digest(file) else 0
    return 0


def save_body(workspace: Workspace, cell: Body, options: Options, console: Console) -> Path:
    """Under `options.name` if there is one, and otherwise among the pruned cells."""
    if len(cell.text.encode(errors="replace")) > _LARGEST_CELL_BYTES:
        raise UsageError(
            "This cell is over 16 MB, and is refused. Keep data in a file, or pass it with --in."
        )
    body, replaced = with_plain_spaces(cell.text)
    if replaced:
        names = ", ".join(dict.fromkeys(each.name for each in replaced))
        line = replaced[0].line + cell.first_line - 1
        console.warn(
            f"Note: invisible characters in the code were replaced: {names}, from line {line}."
        )
    data = body.encode(errors="replace")
    if options.name is None:
        return write_cell(workspace, data, cell.first_line)
    saved = workspace.save(options.name, data, options.group)
    _saved_cells[saved.path] = (digest_of(data), cell.first_line - 1)
    if saved.backup:
        console.warn(
            f"{workspace.shown(saved.path)} had changes that no cell made. "
            f"A copy of it is in {workspace.shown(saved.backup)}."
        )
    return saved.path
