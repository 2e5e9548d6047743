"""Asks the user for a line whenever the program waits to read one."""

import os
import platform
import select
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from nvcc_plugin.console import Console

_READ_CALLS = {"x86_64": ("0", "19"), "aarch64": ("63", "65"), "ppc64le": ("3", "145")}
"""The numbers of the system calls read and readv."""

_LOOK_SECONDS = 0.04
_GUESS_SECONDS = 1.0


@contextmanager
def dialogue(console: Console, transcript: Path) -> Iterator[Path]:
    """Yields a pipe for the program's input. `transcript` keeps the answers for later runs."""
    with tempfile.TemporaryDirectory(prefix="nvcc-plugin-") as folder:
        pipe = Path(folder, "input").resolve()
        os.mkfifo(pipe)
        with pipe.open("r+b", buffering=0) as answers, transcript.open("wb") as kept:
            asker = _Asker(console, pipe, answers, kept)
            with console.also_ticking(asker.look):
                yield pipe


class _Asker:
    def __init__(self, console: Console, pipe: Path, answers: BinaryIO, kept: BinaryIO) -> None:
        self._console, self._pipe, self._answers, self._kept = console, pipe, answers, kept
        self._last_look = self._last_answer = time.monotonic()
        self._was_waiting = False

    def look(self) -> None:
        """Asks only at the second sight of a wait, by when the program's prompt has been shown."""
        if self._answers.closed or time.monotonic() - self._last_look < _LOOK_SECONDS:
            return
        is_waiting = self._is_waiting()
        if is_waiting and self._was_waiting:
            self._ask()
            is_waiting = False
        self._was_waiting, self._last_look = is_waiting, time.monotonic()

    def _ask(self) -> None:
        if (line := self._console.ask()) is None:
            self._answers.close()
            return
        data = f"{line}\n".encode(errors="replace")
        self._kept.write(data)
        self._answers.write(data)
        self._last_answer = time.monotonic()

    def _is_waiting(self) -> bool:
        if select.select([self._answers], [], [], 0)[0]:
            return False
        if platform.machine() in _READ_CALLS and Path("/proc/self/syscall").exists():
            with suppress(PermissionError):
                return any(map(_is_reading, _readers(self._pipe)))
        # Where the system does not say, a program that has used up its input may want more.
        return time.monotonic() - self._last_answer > _GUESS_SECONDS


def _readers(pipe: Path) -> Iterator[Path]:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "fd/0").readlink() == pipe:
                yield process


def _is_reading(process: Path) -> bool:
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in (process / "task").iterdir():
            call, *arguments = (thread / "syscall").read_text().split()
            if call in _READ_CALLS[platform.machine()] and arguments[:1] == ["0x0"]:
                return True
    return False
