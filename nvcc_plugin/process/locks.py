"""Taking turns with other notebooks' kernels."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nvcc_plugin.process.job import checkpoint

_RETRY_SECONDS = 0.01


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Locks a folder, or a file that is made if need be. Without `wait`, raises `BlockingIOError`.

    It goes on without the lock where the file system has none, as mounted drives do not.
    """
    descriptor = _opened(path)
    if descriptor is None:
        yield
        return
    try:
        while not _try_lock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX):
            if not wait:
                raise BlockingIOError
            checkpoint()
            time.sleep(_RETRY_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _opened(path: Path) -> int | None:
    with suppress(OSError):
        if path.is_dir():
            return os.open(path, os.O_RDONLY)
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    return None


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True
