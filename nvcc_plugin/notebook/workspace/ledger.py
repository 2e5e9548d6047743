"""The list of files that the extension wrote: `src/.saved.json`, a stored format.

Version 1 is `{"version": 1, "files": {"<path under src/>": "<SHA-256 of what was written>"}}`.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nvcc_plugin.errors import CudaError
from nvcc_plugin.files import write_atomically
from nvcc_plugin.process import locked

VERSION = 1

_LEDGER = ".saved.json"
_LOCK = ".saved.lock"


def read_ledger(root: Path) -> dict[str, str]:
    """A damaged list reads as empty, which only makes every file count as the user's own."""
    try:
        stored = json.loads((root / _LEDGER).read_bytes())
        version, files = int(stored["version"]), stored.get("files")
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return {}
    except (OverflowError, RecursionError):
        raise CudaError(
            f"{root.name}/{_LEDGER}, the list of the files that cells saved, cannot be read. "
            "Delete it. The files themselves stay, and then count as your own."
        ) from None
    if version > VERSION:
        raise CudaError(
            f"{root.name}/{_LEDGER} has format version {version}, and this nvcc-plugin knows only "
            f"version {VERSION}. Upgrade nvcc-plugin."
        )
    return files if isinstance(files, dict) else {}


@contextmanager
def editing_ledger(root: Path) -> Iterator[dict[str, str]]:
    """Holds other notebooks off until the changes are stored."""
    with locked(root / _LOCK):
        files = read_ledger(root)
        before = dict(files)
        try:
            yield files
        finally:
            if files != before:
                text = json.dumps({"version": VERSION, "files": files}, indent=1, sort_keys=True)
                write_atomically(root / _LEDGER, f"{text}\n".encode())
