"""Shows the core's progress on standard output and error, and turns its failures into a status."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO

from nvcc_plugin.console import Console
from nvcc_plugin.errors import CudaError, UsageError

FAILED, WRONG_CALL = 1, 2


class Terminal(Console):
    def __init__(self) -> None:
        super().__init__()
        self._open_line: TextIO | None = None

    def pass_on(self, data: bytes, *, is_stderr: bool) -> None:
        stream = sys.stderr if is_stderr else sys.stdout
        stream.buffer.write(data)
        stream.flush()
        if data:
            self._open_line = None if data.endswith(b"\n") else stream

    def say(self, text: str) -> None:
        self._print(text, sys.stdout)

    def warn(self, text: str) -> None:
        super().warn(text)
        self._print(text, sys.stderr)

    def _print(self, text: str, stream: TextIO) -> None:
        """Starts on a new line, and adds nothing to the program's own stream to do so."""
        is_shared = self._open_line and os.path.sameopenfile(
            self._open_line.fileno(), stream.fileno()
        )
        print(f"\n{text}" if is_shared else text, file=stream, flush=True)
        if is_shared:
            self._open_line = None


def exit_status(work: Callable[[], int], prefix: str = "") -> int:
    """What `work` returns, or the status for its failure, which is shown."""
    if not sys.stdout or not sys.stderr:
        return WRONG_CALL
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # As after `| head`. The reaper ends the children.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        status = work()
        sys.stdout.flush()
        return status
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the exit tries again.
        with suppress(OSError):
            print(f"{prefix}{error.filename or 'The output'}: {error.strerror}.", file=sys.stderr)
        return FAILED
    except CudaError as error:
        print(f"{prefix}{error}", file=sys.stderr)
        return status_of(error)
    except KeyboardInterrupt:
        return as_a_shell_reports(-signal.SIGINT)


def status_of(error: CudaError) -> int:
    return WRONG_CALL if isinstance(error, UsageError) else FAILED


def as_a_shell_reports(returncode: int) -> int:
    return 128 - returncode if returncode < 0 else returncode
