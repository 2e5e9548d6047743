"""Ends whole process trees.

Each child leads its own process group and carries a tag in its environment, which also finds the
descendants that left the group. Run as a script, this file is the reaper: it outlives a killed
notebook kernel just long enough to end that kernel's children.
So it imports no other module of ours.
"""

import os
import select
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress

TAG_VARIABLE = "NVCC_PLUGIN_PROCESS"

LAUNCHER_GRACE_SECONDS = 5.0
"""srun and mpirun need a moment to cancel their job."""

_KILL_PATIENCE_SECONDS = 2.0


def process_ids() -> set[str]:
    try:
        return set(filter(str.isdigit, os.listdir("/proc")))  # noqa: PTH208 (three times as fast)
    except OSError:
        return set()


def end_trees(groups: Collection[int], tag: str, grace: float, bystanders: Collection[str]) -> None:
    """Ask the processes to end, and kill those still there after `grace` seconds."""
    deadline = time.monotonic() + grace
    found = members(groups, tag, bystanders)
    _send(signal.SIGTERM, groups, found)
    while found and time.monotonic() < deadline + _KILL_PATIENCE_SECONDS:
        time.sleep(0.01)
        found = members(groups, tag, bystanders)
        if time.monotonic() >= deadline:
            _send(signal.SIGKILL, groups, found)
    _send(signal.SIGKILL, groups, found)  # Without /proc, the groups are all that is known.


def members(groups: Collection[int], tag: str, bystanders: Collection[str]) -> set[int]:
    tagged = f"{TAG_VARIABLE}={tag}".encode()
    found: set[int] = set()
    parents: dict[int, int] = {}
    for pid in process_ids().difference(bystanders):
        with suppress(OSError, ValueError):
            status = _read(pid, "stat").rpartition(b")")[2]
            state, parent, _group, session = status.split()[:4]
            if state == b"Z":
                continue
            parents[int(pid)] = int(parent)
            if int(session) in groups or tagged in _read(pid, "environ"):
                found.add(int(pid))
    while children := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= children
    return found


def _read(pid: str, name: str) -> bytes:
    with open(f"/proc/{pid}/{name}", "rb") as file:  # noqa: PTH123 (the reaper starts faster)
        return file.read()


def _send(number: int, groups: Collection[int], found: Collection[int]) -> None:
    for target in [*(-group for group in groups), *found]:
        with suppress(ProcessLookupError, PermissionError):
            # A second SIGTERM would make mpirun give up without cleaning up.
            if target < 0 or os.getpgid(target) not in groups:
                os.kill(target, number)


def _keep_watch(kernel: int, tag: str) -> None:
    """Read "+group" and "-group" lines until the kernel is gone."""
    groups: set[int] = set()
    unread = b""
    # A fork of the kernel may hold the pipe open, so its end is not the only sign.
    while os.getppid() == kernel or select.select([0], [], [], 0)[0]:
        if not select.select([0], [], [], 0.5)[0]:
            continue
        if not (data := os.read(0, 65536)):
            break
        *lines, unread = (unread + data).split(b"\n")
        for group in map(int, lines):
            groups = groups | {group} if group > 0 else groups - {-group}
    if groups:
        end_trees(groups, tag, LAUNCHER_GRACE_SECONDS / 2, ())


if __name__ == "__main__":
    _keep_watch(int(sys.argv[1]), sys.argv[2])
