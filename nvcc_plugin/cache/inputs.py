"""Records what a build step read, and tells later whether any of it has changed.

This runs over hundreds of headers before every cell, so it uses `os` and strings, not `pathlib`.
"""

# ruff: noqa: PTH110, PTH114, PTH116, PTH118, PTH208

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

from nvcc_plugin.cache.clocks import Clocks
from nvcc_plugin.files import file_digest

_ABSENT = "absent"
_COARSEST_CLOCK_NS = 2_500_000_000
"""A file changed this recently could change again and keep its time stamps."""


class Inputs(NamedTuple):
    """All paths are absolute."""

    files: Sequence[str] = ()
    search_dirs: Sequence[str] = ()
    """A new file in one of these could shadow one of `files`."""
    sought_names: Sequence[str] = ()
    """More names that were looked for in `search_dirs`, found or not."""
    own_files: Sequence[str] = ()
    """Those of `files` to compare by content, since the user may save them again unchanged."""


class Snapshot(TypedDict):
    files: list[tuple[str, str | None, str | None]]
    """Path, signature (if it can be trusted) and digest."""
    names: dict[str, list[str]]
    """For each subfolder of a search folder, the names sought there."""
    folders: list[tuple[str, str, str | None, list[str]]]
    """Path, subfolder, signature (if it can be trusted) and the sought names that it held."""


def signature(path: str | os.PathLike[str]) -> str:
    """Differs after any change: a program can set a file's mtime back, but not its ctime."""
    try:
        status = os.stat(path)
    except OSError:
        return _ABSENT
    return _signature_of(status)


def _signature_of(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def take_snapshot(inputs: Inputs, started_ns: int, clocks: Clocks) -> Snapshot | None:
    """None if a file changed or appeared after the step started: it may have read either."""
    own = set(inputs.own_files)
    files = []
    for path in dict.fromkeys(inputs.files):
        settled = _settled_signature(path, clocks)
        try:
            digest = file_digest(path) if settled is None or path in own else None
            if clocks.changed_ns(path, os.stat(path)) > started_ns:
                return None
        except OSError:
            return None
        files.append((path, settled, digest))
    names = _names_by_subfolder(inputs)
    folders: list[tuple[str, str, str | None, list[str]]] = []
    for directory in dict.fromkeys(inputs.search_dirs):
        for subfolder, sought in names.items():
            path = os.path.join(directory, subfolder)
            if (settled := _settled_signature(path, clocks)) == _ABSENT:
                folders.append((path, subfolder, settled, []))
                continue
            listed = _listed(path, sought)
            present = _existing(path, listed)
            if any(_appeared(os.path.join(path, name), started_ns, clocks) for name in present):
                return None
            if present != listed:  # A dangling link's target can appear while the folder stays.
                settled = None
            folders.append((path, subfolder, settled, present))
        if os.path.islink(directory) and _appeared(directory, started_ns, clocks):
            return None
    return {"files": files, "names": names, "folders": folders}


def is_current(snapshot: Snapshot) -> bool:
    return all(_is_unchanged(*file) for file in snapshot["files"]) and all(
        signature(path) == settled or _present(path, snapshot["names"][subfolder]) == present
        for path, subfolder, settled, present in snapshot["folders"]
    )


def _is_unchanged(path: str, old_signature: str | None, digest: str | None) -> bool:
    if signature(path) == old_signature:
        return True
    try:
        return digest is not None and file_digest(path) == digest
    except OSError:
        return False


def _appeared(path: str, started_ns: int, clocks: Clocks) -> bool:
    try:
        return clocks.changed_ns(path, os.lstat(path)) > started_ns
    except OSError:
        return True


def _settled_signature(path: str, clocks: Clocks) -> str | None:
    try:
        status = os.stat(path)
    except OSError:
        return _ABSENT
    is_settled = time.time_ns() - clocks.changed_ns(path, status) >= _COARSEST_CLOCK_NS
    return _signature_of(status) if is_settled else None


def _names_by_subfolder(inputs: Inputs) -> dict[str, list[str]]:
    prefixes = {os.path.join(os.path.normpath(each), "") for each in inputs.search_dirs}
    paths = [os.path.normpath(path) for path in inputs.files]
    sought = {path[len(each) :] for path in paths for each in prefixes if path.startswith(each)}
    names = defaultdict(list)
    for name in sorted(sought.union(inputs.sought_names)):
        subfolder, base = os.path.split(name)
        names[subfolder].append(base)
    return names


def _listed(folder: str, names: Iterable[str]) -> list[str]:
    try:
        listed = set(os.listdir(folder))
    except OSError:
        return []
    return [name for name in names if name in listed]


def _existing(folder: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if os.path.exists(os.path.join(folder, name))]


def _present(folder: str, names: Iterable[str]) -> list[str]:
    return _existing(folder, _listed(folder, names))
