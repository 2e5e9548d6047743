"""`src/.cells/`, which is pruned. Only names of our own pattern are removed."""

import os
import re
from pathlib import Path

from nvcc_plugin.files import all_but_newest, write_atomically
from nvcc_plugin.notebook.workspace.saved import Workspace
from nvcc_plugin.results.place import CELLS_FOLDER, cell_name

CELLS_KEPT = 50

_CELL_NAME = re.compile(r"cell-[0-9a-f]{16}\.cu")
_UPWARD_NAME = rb'(?m)^([ \t]*#[ \t]*(?:%s)[ \t]*)["<]((?:\./)*\.\./[^">\n\0]+)[">]'


def write_cell(workspace: Workspace, data: bytes, first_line: int) -> Path:
    """Named by its content, so notebooks in one folder cannot overwrite each other's cells."""
    folder = workspace.own_folder(CELLS_FOLDER)
    data = b"\n" * (first_line - 1) + _with_paths_from_notebook(data, workspace.folder, folder)
    path = folder / cell_name(data)
    if not path.is_file() or path.read_bytes() != data:
        for old in all_but_newest(CELLS_KEPT - 1, folder, _CELL_NAME):
            old.unlink(missing_ok=True)
        write_atomically(path, data)
    return path


def _with_paths_from_notebook(data: bytes, notebook: Path, cells: Path) -> bytes:
    """To its writer a cell is in the notebook's folder, so `..` must not start from `cells`."""

    def from_cells(match: re.Match[bytes]) -> bytes:
        header = notebook / os.fsdecode(match[2])
        if not os.path.isfile(header):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return match[0]
        return b'%s"%s"' % (
            match[1],
            os.fsencode(os.path.relpath(header.resolve(), cells.resolve())),
        )

    computed = b"|".join(re.findall(rb"#[ \t]*include[ \t]+(\w+)", data))
    directives = b"include" + (rb"|define[ \t]+(?:%s)" % computed if computed else b"")
    return re.sub(_UPWARD_NAME % directives, from_cells, data)
