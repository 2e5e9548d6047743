"""Runs a notebook through a real kernel, in an empty folder, and prints what each cell shows."""

import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from traitlets.config import Config


def show(cell: nbformat.NotebookNode, **_details: object) -> None:
    print(f"\n>>> {cell.source.splitlines()[0]}")
    for output in cell.outputs:
        text = output.get("text") or output.get("data", {}).get("text/plain")
        if text := text or "\n".join(output.get("traceback", [])):
            print(text.rstrip(), flush=True)


def main(path: Path) -> int:
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory() as folder:
        resources = {"metadata": {"path": folder}}
        config = Config({"KernelManager": {"transport": "ipc", "ip": f"{folder}/.kernel"}})
        try:
            NotebookClient(
                notebook, resources=resources, config=config, on_cell_executed=show
            ).execute()
        except CellExecutionError:
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
