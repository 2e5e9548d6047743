"""A child process that stays alive to make calls, so that their crashes are not Python's."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import process
from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.diagnosis.coverage import share_checked
from nvcc_plugin.diagnosis.subject import Subject
from nvcc_plugin.diagnosis.verdict import diagnose
from nvcc_plugin.display import findings_report, findings_without_summary
from nvcc_plugin.display.report import Report
from nvcc_plugin.errors import RunError, interruption
from nvcc_plugin.kernels.calls import Call
from nvcc_plugin.kernels.child.messages import (
    BUFFER_FREED,
    CUDA_ERROR,
    DONE,
    REPLY,
    Request,
    require_arrival,
    with_changed,
)
from nvcc_plugin.kernels.child.ring_buffer import RingBuffer
from nvcc_plugin.kernels.failures import CallError, call_interrupted, too_much_shared_memory, warn
from nvcc_plugin.kernels.images import Recipe
from nvcc_plugin.phrases import listed
from nvcc_plugin.process.resident import Resident
from nvcc_plugin.program.events import EVENTS_VARIABLE, Event, events_folder, read_events
from nvcc_plugin.program.output import BoundedOutput
from nvcc_plugin.program.runner import Run

_MOST_REMEMBERED = 64
_VARYING = ("id", "address")

Warnings = tuple[str | Report, ...]

_inherited: list["Worker"] = []
"""In a fork, those of its parent. Collecting one would end its process."""


class Served(NamedTuple):
    result: bytes
    seconds: float
    warnings: Warnings
    is_worn_out: bool
    was_interrupted: bool
    checked: float
    """The share of its blocks, if the checks are on."""
    variables: Mapping[int, bytearray]
    """The watched ones that have changed."""


class Worker:
    """After any exception from `serve` it has ended. If it had begun to write back, it says so."""

    def __init__(self, server: Path, recipe: Recipe, environment: Mapping[str, str]) -> None:
        self._recipe = recipe
        self._output: BoundedOutput | None = None
        self._is_quiet = False
        self._warnings: dict[str, Warnings] = {}
        with _starting(), ExitStack() as stack:
            # Held open, it names lines also after the cache has been cleared.
            held = stack.enter_context(server.open("rb"))
            self._server = Path(f"/proc/{os.getpid()}/fd/{held.fileno()}")
            self._events = stack.enter_context(events_folder(beside_the_builds("runs")))
            self._with_no_events = os.listdir(self._events)  # noqa: PTH208
            variables = {**environment, EVENTS_VARIABLE: str(self._events)}
            self._ring_buffer = stack.enter_context(closing(RingBuffer()))
            folder = recipe.project.folder
            command = process.Command([server, self._ring_buffer.path], folder, variables)
            self._child = Resident(command, self._show)
            stack.callback(self._child.end)
            self._stack = stack.pop_all()

    @property
    def is_ours(self) -> bool:
        return self._child.is_ours

    @property
    def has_ended(self) -> bool:
        return self._child.has_ended

    def serve(self, request: Request, *, is_quiet: bool = False) -> Served:
        self._is_quiet = is_quiet
        try:
            return self._exchange(request)
        except BaseException:
            self.end()
            raise
        finally:
            if self._output:
                self._output.close()
                self._output = None

    def end(self) -> None:
        if self.is_ours:
            with suppress(RunError):  # A lost event has been reported by its own call.
                self._stack.close()
        else:
            _inherited.append(self)

    def _exchange(self, request: Request) -> Served:
        reply = memoryview(bytearray(REPLY.size))
        try:
            self._ring_buffer.send(self._child, request.table, request.arrays)
            self._wait_for_answer(request.call)
            self._child.receive_into(reply)
            outcome, figure, is_worn_out, changed_count = REPLY.unpack(reply)
            if outcome == CUDA_ERROR:
                raise EOFError
            if outcome != DONE:
                raise _refusal(outcome, figure, request)
            variables: dict[int, bytearray] = {}
            if changed_count:
                changed = memoryview(bytearray(8 * changed_count))
                self._child.receive_into(changed)
                request, variables = with_changed(request, changed.cast("Q"))
            has_events = os.listdir(self._events) != self._with_no_events  # noqa: PTH208
            events = self._take_events() if has_events else ()
            warnings = self._judged_so_far(events) if events else ()
        except EOFError:
            raise self._failure(self._child.wait_for_end(), request) from None
        except KeyboardInterrupt:
            raise call_interrupted() from None
        was_interrupted = self._write_back(request)
        require_arrival(request)
        result, checked = bytes(request.result), share_checked(events) if events else 1.0
        facts = bool(is_worn_out), was_interrupted, checked
        return Served(result, figure / 1e9, warnings, *facts, variables)

    def _wait_for_answer(self, call: Call | None) -> None:
        try:
            self._child.wait_for_answer(call and call.timeout)
        except TimeoutError:
            if not (call and call.timeout):  # From the user's handler of a signal.
                raise
            name = call.function.declared.name
            raise CallError(
                f"`{name}` timed out after {call.timeout:g} s, and was ended."
            ) from None

    def _write_back(self, request: Request) -> bool:
        try:
            return self._ring_buffer.receive_into(self._child, request.destinations)
        except EOFError:
            failure = self._failure(self._child.wait_for_end(), request)
            raise CallError(f"{failure}\n{_cut_short(request)}") from None
        except KeyboardInterrupt:
            raise interruption(f"Interrupted. {_cut_short(request)}") from None
        except BaseException as error:  # From the user's handler of another signal.
            warn(f"{type(error).__name__}: {_cut_short(request)}")
            raise

    def _show(self, data: bytes) -> None:
        if not self._is_quiet:
            self._output = self._output or BoundedOutput(lambda text: print(text, end=""), None)
            self._output.write(data)

    def _take_events(self) -> tuple[Event, ...]:
        events = read_events(self._events)
        files = {file.name: file for file in self._events.iterdir()}
        if not all(files.pop(name, None) for name in self._with_no_events):
            self._stack.close()  # This raises, and says that an event was lost.
        for file in files.values():
            file.unlink()
        return events

    def _judged_so_far(self, events: tuple[Event, ...]) -> Warnings:
        """Naming a line takes a child process, which a loop of like calls should not wait for."""
        key = str([[v for name, v in each.items() if name not in _VARYING] for each in events])
        if key not in self._warnings:
            failures, warnings = self._judged(Run(0, events))
            if failures:
                raise CallError("\n".join(failures))
            if len(self._warnings) >= _MOST_REMEMBERED:
                self._warnings.clear()
            self._warnings[key] = warnings
        return self._warnings[key]

    def _failure(self, returncode: int, request: Request) -> CallError:
        failures, warnings = self._judged(Run(returncode, self._take_events()))
        who = f"`{request.call.function.declared.name}`" if request.call else "The module"
        reasons = failures or (
            *map(str, warnings),
            f"{who} ended its process, as exit() does, before it had finished.",
        )
        return CallError("\n".join(reasons))

    def _judged(self, run: Run) -> tuple[tuple[str, ...], Warnings]:
        """The failures, and the warnings."""
        subject = Subject(self._server, self._recipe.project, self._recipe.target.platform)
        verdict = diagnose([run], subject)
        findings = verdict.findings
        if verdict.has_failed:
            details = (findings_without_summary(findings),) if findings else ()
            return (*verdict.failures, *verdict.notices, *details), ()
        found = (findings_report(findings, sanitized=False),) if findings else ()
        return (), (*verdict.notices, *found)


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CallError(
            f"The process that makes the module's calls could not start: {error.strerror}. Check "
            "the limits in `ulimit -a`, and that the cache has free space."
        ) from None


def _cut_short(request: Request) -> str:
    pointers = request.call.pointers if request.call else ()
    names = [f"`{each.name}`" for each in pointers if each.is_written]
    harm = f", so {listed(names)} may be partly written" if names else ""
    return f"The call was ended while its results were being copied back{harm}."


def _refusal(outcome: int, figure: int, request: Request) -> CallError:
    assert request.call
    function, shape, buffers = request.call.function, request.call.shape, request.call.buffers
    if outcome == BUFFER_FREED:
        return CallError(
            f"`{function.declared.name}` freed its argument `{buffers[figure].name}`, so its "
            "results are lost. That memory is the caller's: drop the cudaFree."
        )
    assert shape
    return too_much_shared_memory(function.declared.name, shape.shared_bytes, figure)
