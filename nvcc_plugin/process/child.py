"""Runs one command to its end, and leaves none of its processes behind."""

import fcntl
import os
import secrets
import selectors
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from nvcc_plugin.files import decoded
from nvcc_plugin.process import reaper, tree
from nvcc_plugin.process.job import POLL_SECONDS, announce, checkpoint

Sink = Callable[[bytes], None]
Input = Path | Literal["inherit"] | None

_PIPE_BYTES = 1 << 20
_LINGER_SECONDS = 1.0


class Command(NamedTuple):
    arguments: Sequence[str | Path]
    folder: Path | None = None
    environment: Mapping[str, str] = {}
    """Added to this process's own."""
    stdin: Input | int = None
    """A number is a descriptor."""
    timeout: float | None = None
    grace: float = 0.3
    """Seconds between SIGTERM and SIGKILL."""
    on_leftovers: Callable[[], None] | None = None
    """If given, processes that outlive the child get a moment, and this is called if they stay."""

    def __str__(self) -> str:
        return shlex.join(map(str, self.arguments))


class Completed(NamedTuple):
    returncode: int
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return self.stdout + self.stderr


def capture(command: Command) -> Completed:
    """Run a tool and keep what it prints. Raises `TimeoutError` past the command's time-out."""
    stdout, stderr = bytearray(), bytearray()
    returncode = stream(command, stdout.extend, stderr.extend)
    return Completed(returncode, decoded(stdout), decoded(stderr))


def stream(command: Command, on_stdout: Sink, on_stderr: Sink | None = None) -> int:
    """Pass output on as it comes, and return the exit code or the negated signal.

    Without `on_stderr` both streams share one pipe, which keeps them in order.
    """
    checkpoint()
    announce(str(command))
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        pipes = [_output_pipe(selector, sink, stack) for sink in (on_stdout, on_stderr) if sink]
        try:
            with started(command, pipes[0], pipes[-1]) as (child, has_members):
                pump(child, selector, command.timeout)
                if command.on_leftovers and _stay(has_members, selector):
                    command.on_leftovers()
        finally:
            drain(selector)
        return child.returncode


def _output_pipe(selector: selectors.BaseSelector, sink: Sink, stack: ExitStack) -> int:
    reading, writing = os.pipe()
    stack.callback(os.close, reading)
    stack.callback(os.close, writing)
    with suppress(AttributeError, OSError):
        fcntl.fcntl(reading, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    selector.register(reading, selectors.EVENT_READ, sink)
    return writing


@contextmanager
def started(
    command: Command, stdout: int, stderr: int
) -> Iterator[tuple[subprocess.Popen[bytes], Callable[[], bool]]]:
    """Yields the child, and a test of whether any process of its tree is running."""
    tag = reaper.KERNEL_TAG + secrets.token_hex(4)
    bystanders = tree.process_ids()
    source = Path(os.devnull) if command.stdin is None else command.stdin
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as stdin:
        child = subprocess.Popen(
            command.arguments,
            cwd=command.folder,
            env={**os.environ, **command.environment, tree.TAG_VARIABLE: tag},
            stdin=None if isinstance(stdin, str) else stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    parent = os.getpid()
    try:
        reaper.watch(child.pid)
        yield child, lambda: bool(tree.members([child.pid], tag, bystanders))
    finally:
        if os.getpid() == parent:  # A fork that exits must leave the child alone.
            try:
                tree.end_trees([child.pid], tag, command.grace, bystanders)
            except KeyboardInterrupt:
                tree.end_trees([child.pid], tag, 0, bystanders)
                raise
            finally:
                child.wait()
                reaper.release(child.pid)


def pump(
    child: subprocess.Popen[bytes], selector: selectors.BaseSelector, timeout: float | None
) -> None:
    """Forward output until the child exits: a process that it forked may hold the pipes open."""
    began = time.monotonic()
    with _woken_by_exit(child, selector) as is_woken:
        while child.poll() is None:
            checkpoint()
            elapsed = time.monotonic() - began
            if timeout is not None and elapsed > timeout:
                raise TimeoutError
            _forward(selector, POLL_SECONDS if is_woken else min(POLL_SECONDS, elapsed / 50))


@contextmanager
def _woken_by_exit(
    child: subprocess.Popen[bytes], selector: selectors.BaseSelector
) -> Iterator[bool]:
    try:
        descriptor = os.pidfd_open(child.pid)
    except (AttributeError, OSError):
        descriptor = None
    if descriptor is None:
        yield False
        return
    selector.register(descriptor, selectors.EVENT_READ)
    try:
        yield True
    finally:
        selector.unregister(descriptor)
        os.close(descriptor)


def _stay(has_members: Callable[[], bool], selector: selectors.BaseSelector) -> bool:
    deadline = time.monotonic() + _LINGER_SECONDS
    while has_members():
        if time.monotonic() > deadline:
            return True
        checkpoint()
        _forward(selector, POLL_SECONDS)
    return False


def _forward(selector: selectors.BaseSelector, patience: float) -> bool:
    ready = [key for key, _ in selector.select(patience) if key.data]
    for key in ready:
        key.data(os.read(key.fd, _PIPE_BYTES))
    return bool(ready)


def drain(selector: selectors.BaseSelector) -> None:
    deadline = time.monotonic() + 1
    while _forward(selector, 0) and time.monotonic() < deadline:
        pass
