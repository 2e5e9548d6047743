"""Makes a module's calls on the CPU target, in a worker for each image."""

from collections.abc import Mapping
from typing import NamedTuple

from nvcc_plugin.console import Console
from nvcc_plugin.diagnosis.coverage import coverage_note
from nvcc_plugin.errors import interruption
from nvcc_plugin.kernels import failures
from nvcc_plugin.kernels.calls import Call, copied, host_bytes, refusal
from nvcc_plugin.kernels.child.messages import request_for
from nvcc_plugin.kernels.child.worker import Worker
from nvcc_plugin.kernels.images import Image, Recipe
from nvcc_plugin.kernels.sampling import samples
from nvcc_plugin.program.events import UNCHECKED
from nvcc_plugin.vocabulary import speaking

_MOST_WORKERS = 4


class _Running(NamedTuple):
    worker: Worker
    initial: Mapping[int, bytes]
    """Its variables, as it began."""


class OnCpu:
    """Variables come back from each call that changes them, so they outlive any worker."""

    def __init__(self, recipe: Recipe, first: Image, environment: Mapping[str, str]) -> None:
        self._recipe, self._first, self._environment = recipe, first, environment
        self._running: dict[Image, _Running] = {}
        self._worn_out: set[Image] = set()
        self._changed: dict[int, bytes] = {}
        self._up_to_date: Worker | None = None
        self._has_told_coverage = False

    def call(self, call: Call, *, wait: bool) -> bytes:
        _require_host_arrays(call)
        image = call.function.image
        if image in self._worn_out and not call.is_follow_up:
            self._worn_out.remove(image)
            if running := self._running.pop(image, None):
                running.worker.end()
        worker, initial = self._running_for(image)
        assigned = {} if worker is self._up_to_date else self._changed
        request = request_for(call, assigned, self._first.variables)
        try:
            served = worker.serve(request)
        except BaseException:
            del self._running[image]
            raise
        self._up_to_date = worker
        for number, value in served.variables.items():
            if number in self._changed or value != initial[number]:
                self._changed[number] = bytes(value)
        if served.is_worn_out:
            self._worn_out.add(image)
        for text in served.warnings:
            failures.warn(text)
        if served.checked < 1 and not self._has_told_coverage:
            self._has_told_coverage = True
            with speaking(failures.vocabulary_for_calls()):
                print(coverage_note(served.checked))
        if served.was_interrupted:
            raise interruption("Interrupted. The call had finished, and its results are written.")
        return served.result

    def copied(self, call: Call) -> Call:
        _require_host_arrays(call)
        return copied(call, lambda buffer: bytearray(host_bytes(buffer.address, buffer.size)))

    def time(self, call: Call) -> list[float]:
        worker, initial = self._started(call.function.image, UNCHECKED)
        request = request_for(call, {**initial, **self._changed}, {}, wants_outputs=False)
        try:
            return samples(lambda: worker.serve(request, is_quiet=True).seconds)
        finally:
            worker.end()

    def changed(self) -> Mapping[int, bytes]:
        return dict(self._changed)

    def read(self, variable: int) -> bytes:
        return self._changed.get(variable) or self._running_for(self._first).initial[variable]

    def write(self, variable: int, value: bytes) -> None:
        self._changed[variable], self._up_to_date = value, None

    def close(self) -> None:
        while self._running:
            self._running.popitem()[1].worker.end()

    def _running_for(self, image: Image) -> _Running:
        if running := self._running.get(image):
            is_ours = running.worker.is_ours
            if is_ours and not running.worker.has_ended:
                return running
            self._running.pop(image).worker.end()
            if is_ours:
                failures.warn(
                    "The module's worker process was ended after its last call, so a new one "
                    "starts. Variables are kept, but not host functions' data and allocations."
                )
        # The first image's is kept, since host functions may have state of their own.
        others = [each for each in self._running if each is not self._first]
        if len(others) >= _MOST_WORKERS:
            self._running.pop(others[0]).worker.end()
        self._running[image] = self._started(image, self._environment)
        return self._running[image]

    def _started(self, image: Image, environment: Mapping[str, str]) -> _Running:
        server = image.first_built
        if not server.exists():  # The cache has been cleared.
            server = self._recipe.server(image.entries, Console())
        worker = Worker(server, self._recipe, environment)
        watched = self._first.variables
        initial = worker.serve(request_for(None, {}, watched)).variables if watched else {}
        return _Running(worker, {number: bytes(value) for number, value in initial.items()})


def _require_host_arrays(call: Call) -> None:
    for buffer in call.buffers:
        if buffer.gpu is not None:
            problem = (
                f"`{buffer.name}` is on GPU {buffer.gpu}, and this module runs on the CPU "
                "target. Pass the array's .cpu() or .get()."
            )
            raise refusal(call.function, ValueError, problem)
