"""Gives each version of a nameless source the name that the one before it had.

nvcc writes a file's name into what it makes. Only under a steady name can compilers be started
before the next version exists, and the host's code be kept when a kernel changes.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nvcc_plugin.files import write_atomically
from nvcc_plugin.process import locked

_MOST_SLOTS = 64


@contextmanager
def in_a_slot(source: Path, folder: Path) -> Iterator[Path]:
    """A copy in `folder` that stays as it is until the block ends, or else `source` itself.

    Notebooks that run at the same time share a slot only if they run the same text.
    """
    data = source.read_bytes()
    for number in range(_MOST_SLOTS):
        path, lock = folder / f"cell-{number}.cu", folder / f".cell-{number}.lock"
        with ExitStack() as held:
            if not _holds(path, data):
                with suppress(BlockingIOError), locked(lock, wait=False) as is_locked:
                    if not is_locked:
                        break
                    write_atomically(path, data)
            if not held.enter_context(locked(lock, shared=True)):
                break
            if _holds(path, data):
                yield path
                return
    yield source


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data
