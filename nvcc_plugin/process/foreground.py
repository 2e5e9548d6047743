"""Runs a command as a shell would: with this process's own terminal, input and output."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from nvcc_plugin.process import reaper, tree

_NOT_FOUND, _NOT_RUNNABLE = 127, 126


def become(command: Sequence[str]) -> int:
    """Replaces this process. It returns only if that fails, with the status that a shell gives."""
    sys.stdout.flush()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and that is inherited.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], list(command))
    except (OSError, ValueError) as error:
        print(f"{command[0]}: {getattr(error, 'strerror', error)}", file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE


def attend(program: Path, command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Waits for `program`, and passes on a request to end. `command[0]` is only its name."""
    sys.stdout.flush()
    # By this tag the reaper ends the program, if this process is killed.
    variables = {**os.environ, **environment, tree.TAG_VARIABLE: reaper.KERNEL_TAG}
    with subprocess.Popen(command, executable=program, env=variables) as child:
        ending = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        earlier = [signal.signal(each, lambda n, _frame: child.send_signal(n)) for each in ending]
        try:
            reaper.watch(child.pid)
            return child.wait()
        finally:
            reaper.release(child.pid)
            for number, handler in zip(ending, earlier, strict=True):
                signal.signal(number, handler)
