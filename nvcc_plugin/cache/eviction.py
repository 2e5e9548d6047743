"""Keeps the cache small, by removing what has gone unused for longest."""

import shutil
import time
from collections import deque
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.cache.location import cache_root, private_root
from nvcc_plugin.process import locked

LIMIT_BYTES = 2_000_000_000

_MAX_IDLE_SECONDS = 30 * 24 * 3600
_IN_USE_SECONDS = 120
"""Another kernel may be linking or running an entry that was used this recently."""

_GROWTH_FILE = "growth"
_BYTES_PER_DOT = 100_000

DRAFTS_KEPT = 50
"""So many cells of one kernel keep builds that nothing has used a second time."""

_made_in_this_cell: deque[Path] = deque(maxlen=10_000)
_drafts: deque[dict[Path, int | None]] = deque()
"""For each earlier cell that built something: its entries, and when each was last used then."""


class Usage(NamedTuple):
    folder: Path
    entries: int
    bytes: int


def usage() -> Usage:
    folders = _entry_folders()
    return Usage(cache_root(), len(folders), sum(map(_size, folders)))


def in_use() -> AbstractContextManager[object]:
    """Keeps `clear` waiting while a program builds and runs."""
    return locked(private_root(), shared=True)


def clear() -> None:
    with locked(private_root()):
        for home in cache_root().glob("*/"):
            shutil.rmtree(home, ignore_errors=True)


def account_for(new_entry: Path) -> None:
    """Measuring the whole cache is slow, so that waits until it has grown by a tenth of its limit.

    The growth is the length of a file that any number of kernels can append to.
    """
    _made_in_this_cell.append(new_entry)
    growth = cache_root() / _GROWTH_FILE
    with suppress(OSError):
        with growth.open("ab") as dots:
            dots.write(b"." * (1 + _size(new_entry) // _BYTES_PER_DOT))
            grown = dots.tell() * _BYTES_PER_DOT
        if grown > LIMIT_BYTES // 10:
            growth.unlink()
            _evict(down_to=LIMIT_BYTES * 8 // 10)


def drop_old_drafts() -> None:
    """Call it when a cell ends. A day of editing would otherwise fill the whole cache."""
    made = [_made_in_this_cell.pop() for _ in range(len(_made_in_this_cell))]
    if made:
        _drafts.append({folder: _last_use(folder) for folder in made})
    while len(_drafts) > DRAFTS_KEPT:
        for folder, last_use in _drafts.popleft().items():
            if _last_use(folder) == last_use:
                shutil.rmtree(folder, ignore_errors=True)
                _remove_if_empty(folder.parent)


def _evict(down_to: int) -> None:
    total = 0
    for idle, folder in sorted((_idle_seconds(each), each) for each in _entry_folders()):
        total += _size(folder)
        if idle > _MAX_IDLE_SECONDS or (total > down_to and idle > _IN_USE_SECONDS):
            shutil.rmtree(folder, ignore_errors=True)
    for home in cache_root().glob("*/"):
        _remove_if_empty(home)


def _remove_if_empty(home: Path) -> None:
    if not any(home.glob("v*")):
        shutil.rmtree(home, ignore_errors=True)


def _entry_folders() -> list[Path]:
    return list(cache_root().glob("*/v*"))


def _last_use(folder: Path) -> int | None:
    try:
        return folder.stat().st_mtime_ns
    except OSError:
        return None


def _idle_seconds(folder: Path) -> float:
    return time.time() - last_use / 1e9 if (last_use := _last_use(folder)) else 0


def _size(folder: Path) -> int:
    total = 0
    with suppress(OSError):
        for path in folder.rglob("*"):
            total += path.lstat().st_size
    return total
