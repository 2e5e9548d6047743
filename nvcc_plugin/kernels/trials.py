"""What `compare` needs of a variant: a kernel, an extension's function or a Python function."""

import copy
import statistics
import sys
import time
import warnings
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from nvcc_plugin import tensors
from nvcc_plugin.kernels import launch
from nvcc_plugin.kernels.arguments import scalars
from nvcc_plugin.kernels.calls import Call
from nvcc_plugin.kernels.child import replay
from nvcc_plugin.kernels.child.messages import request_for
from nvcc_plugin.kernels.extensions import functions
from nvcc_plugin.kernels.failures import CallError, CudaWarning
from nvcc_plugin.kernels.loaded import Loaded
from nvcc_plugin.kernels.sampling import samples
from nvcc_plugin.options import RunOptions
from nvcc_plugin.results.comparison import Variant

if TYPE_CHECKING:
    from numpy.typing import NDArray

RESULT = "result"
"""The name of what a function returns. The items of a tuple are `result[0]` and so on."""

Arguments = tuple[object, ...]


class Values(NamedTuple):
    numbers: "NDArray[Any]"
    dtype: str
    """It may be bfloat16, which NumPy lacks."""

    @classmethod
    def of(cls, value: Any) -> "Values":
        import numpy

        is_bfloat16 = tensors.is_bfloat16(value)
        numbers = numpy.asarray(tensors.on_host(value.float() if is_bfloat16 else value))
        return cls(numbers, "bfloat16" if is_bfloat16 else numbers.dtype.name)


Arrays = dict[str, Values]


def named_results(result: object, name: str = RESULT) -> Arrays:
    if isinstance(result, tuple | list) and not all(
        isinstance(each, int | float) for each in result
    ):
        items = (named_results(each, f"{name}[{n}]") for n, each in enumerate(result))
        return {key: values for each in items for key, values in each.items()}
    return {} if result is None else {name: Values.of(result)}


class Trial(ABC):
    loaded: Loaded | None = None
    """None for a Python function."""
    names: Sequence[str] = ()
    """Of its parameters."""

    @abstractmethod
    def before(self) -> Arrays: ...

    @abstractmethod
    def after(self) -> tuple[Arrays, list[str]]:
        """Runs it on copies. Gives its arrays and results, and any warnings."""

    @abstractmethod
    def measured(self, row: Variant) -> Variant: ...


class OfLaunch(Trial):
    loaded: Loaded

    def __init__(
        self,
        variant: launch.Launch,
        arguments: Arguments,
        named: dict[str, object],
        timeout: float | None,
    ) -> None:
        self.loaded, call = launch.bound(variant, arguments, named)
        self._call = call._replace(timeout=timeout or call.timeout)
        self.names = self._call.function.parameter_names

    def before(self) -> Arrays:
        return self._arrays(launch.copy_of(self.loaded, self._call))

    def after(self) -> tuple[Arrays, list[str]]:
        call = launch.copy_of(self.loaded, self._call)
        request = request_for(call, self.loaded.changed_variables(), {})
        with replay.worker_apart(self.loaded, call) as worker:
            served = worker.serve(request)
        result = scalars.from_bytes(served.result, call.function.result) if served.result else None
        return {**named_results(result), **self._arrays(call)}, [*map(str, served.warnings)]

    def measured(self, row: Variant) -> Variant:
        return _measured(row, self.loaded, self._call)

    @staticmethod
    def _arrays(call: Call) -> Arrays:
        return {
            each.name: Values(
                tensors.as_numpy(call.bytes_at(each), each.array.dtype).reshape(each.array.shape),
                each.array.dtype,
            )
            for each in call.pointers
        }


class OfExtension(Trial):
    loaded: Loaded

    def __init__(
        self,
        variant: functions.TensorFunction,
        arguments: Arguments,
        named: dict[str, object],
        timeout: float | None,
    ) -> None:
        self._extension, bound = functions.bound(variant, arguments, named)
        self._bound = bound._replace(
            call=bound.call._replace(timeout=timeout or bound.call.timeout)
        )
        self.loaded, self.names = self._extension.loaded, functions.parameter_names(variant)

    def before(self) -> Arrays:
        loan = self._bound.loan
        return dict(zip(loan.names, map(Values.of, loan.tensors), strict=True))

    def after(self) -> tuple[Arrays, list[str]]:
        result, loan, warned = self._extension.apart(self._bound)
        arrays = zip(loan.names, map(Values.of, loan.tensors), strict=True)
        return {**dict(arrays), **named_results(result)}, warned

    def measured(self, row: Variant) -> Variant:
        with self.loaded.lock:
            timed = self._extension.in_this_process(self._bound, on_current_stream=False)
            with self._extension.serving():
                return _measured(row, self.loaded, self._bound.call, timed)


class OfPython(Trial):
    def __init__(
        self,
        function: Callable[..., object],
        arguments: Arguments,
        named: Mapping[str, object],
        beside: Trial,
    ) -> None:
        """Its arguments have the names that they have in the compiled variant `beside` it."""
        self._function, self._arguments, self._named = function, arguments, named
        self.names = beside.names
        self._is_beside_a_gpu = bool(beside.loaded and not beside.loaded.is_on_cpu)

    def before(self) -> Arrays:
        return self._arrays(self._on_copies())

    def after(self) -> tuple[Arrays, list[str]]:
        call = self._on_copies()
        try:
            result = call()
        except Exception as error:
            raise CallError(f"{type(error).__name__}: {error}") from None
        return {**self._arrays(call), **named_results(result)}, []

    def measured(self, row: Variant) -> Variant:
        if self._is_beside_a_gpu:
            from nvcc_plugin.kernels.gpu.timing import time_python

            seconds = time_python(self._on_copies)
        else:
            seconds = samples(self._seconds)
        return replace(row, seconds=statistics.median(seconds))

    def _seconds(self) -> float:
        call, torch = self._on_copies(), sys.modules.get("torch")
        wait = torch.cuda.synchronize if torch and torch.cuda.is_initialized() else lambda: None
        wait()
        started = time.perf_counter()
        call()
        wait()
        return time.perf_counter() - started

    def _on_copies(self) -> "partial[object]":
        arguments, named = copy.deepcopy(_detached([self._arguments, self._named]))
        return partial(self._function, *arguments, **named)

    def _arrays(self, call: "partial[object]") -> Arrays:
        given = {**dict(zip(self.names, call.args, strict=False)), **call.keywords}
        return {name: Values.of(each) for name, each in given.items() if getattr(each, "ndim", 0)}


def _detached(value: Any) -> Any:
    """PyTorch copies only a tensor that has no history."""
    if type(value) in (list, tuple):
        return type(value)(map(_detached, value))
    if type(value) is dict:
        return {name: _detached(each) for name, each in value.items()}
    return value.detach() if getattr(value, "grad_fn", None) else value


def _measured(row: Variant, loaded: Loaded, call: Call, timed: Call | None = None) -> Variant:
    seconds = launch.time_of(loaded, launch.copy_of(loaded, timed or call)).median_seconds
    if not loaded.is_on_cpu:
        return replace(row, seconds=seconds)
    # Counting is slow, and is not the variant's fault.
    counted = launch.copy_of(loaded, call)._replace(timeout=None)
    with warnings.catch_warnings(action="ignore", category=CudaWarning):  # The row has them.
        profile = replay.run(loaded, counted, RunOptions(profile=True)).profile
    assert profile
    kernels, terms = profile.kernels, defaultdict[str, float](float)
    for kernel in kernels:
        for name, cycles in kernel.model_terms.items():
            terms[name] += cycles * kernel.launches
    return replace(
        row,
        seconds=seconds,
        global_bytes=sum((each.global_bytes or 0) * each.launches for each in kernels),
        global_requests=sum((each.global_requests or 0) * each.launches for each in kernels),
        model_cycles=sum(terms.values()) if kernels else None,
        model_terms=dict(terms),
    )
