"""Keeps the reaper, which tree.py describes, told of the children that are running."""

import os
import secrets
import subprocess
import sys
import threading

from nvcc_plugin.process import tree

KERNEL_TAG = secrets.token_hex(8)

_lock = threading.Lock()
_reaper: subprocess.Popen[bytes] | None = None


def watch(group: int) -> None:
    _tell(f"+{group}\n")


def release(group: int) -> None:
    _tell(f"-{group}\n")


def _tell(line: str) -> None:
    global _reaper
    with _lock:
        if _reaper is None or _reaper.poll() is not None:
            _reaper = subprocess.Popen(
                [sys.executable, "-I", "-S", tree.__file__, str(os.getpid()), KERNEL_TAG],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                bufsize=0,
                start_new_session=True,
            )
        assert _reaper.stdin
        _reaper.stdin.write(line.encode())


def _leave_the_parents_reaper() -> None:
    """With the parent's tag, the end of a fork would end the parent's children too."""
    global KERNEL_TAG, _lock, _reaper
    KERNEL_TAG, _lock, _reaper = secrets.token_hex(8), threading.Lock(), None


os.register_at_fork(after_in_child=_leave_the_parents_reaper)
