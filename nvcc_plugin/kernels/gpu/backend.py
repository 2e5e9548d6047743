"""Makes a module's calls on a GPU, in this process and in the context that PyTorch and CuPy use."""

import ctypes
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext

from nvcc_plugin.kernels.arguments.arrays import LEGACY_STREAM
from nvcc_plugin.kernels.calls import Buffer, Call, copied, host_bytes, refusal
from nvcc_plugin.kernels.failures import too_much_shared_memory
from nvcc_plugin.kernels.gpu import driver, failures, memory, output
from nvcc_plugin.kernels.gpu.code import Cubin, Library
from nvcc_plugin.kernels.gpu.images import GpuImages
from nvcc_plugin.kernels.gpu.timing import Clock
from nvcc_plugin.kernels.images import Image, Recipe
from nvcc_plugin.kernels.sampling import samples

_PRINTERS = ("printf", "assert")

_unfinished: dict[int, dict[str, None]] = {}
"""For each GPU, the kernels of any module that have not been seen to finish."""


class OnGpu:
    def __init__(self, recipe: Recipe, first: Image) -> None:
        self._recipe, self._first = recipe, first
        self._images = GpuImages(recipe, first)
        self._may_print = any(map(recipe.project.mentions, _PRINTERS))
        self._shared_bytes: dict[int, int] = {}
        self._may_be_in_use = False

    def call(self, call: Call, *, wait: bool) -> bytes:
        gpu, stream, other_streams = _place_of(call)
        arrays = [each.array for each in call.pointers]
        has_host_arrays = any(each.gpu is None for each in arrays)
        can_enqueue = call.shape and not (has_host_arrays or other_streams)
        can_enqueue = can_enqueue and all(each.knows_stream for each in arrays)
        with self._worded(gpu, call), driver.on(gpu), ExitStack() as lifetime:
            is_capturing = driver.is_capturing(stream)
            if is_capturing and not can_enqueue:
                problem = "A CUDA graph can capture only a kernel whose arrays are on its stream."
                raise refusal(call.function, ValueError, problem)
            code = self._images.ready(call.function.image, gpu, whole=not call.shape)
            addresses = memory.placed(call, stream, lifetime)
            start = self._prepared(call, code, addresses, gpu, stream)
            if can_enqueue and (is_capturing or not wait):
                self._may_be_in_use = True
                return start()
            # A host function knows nothing of the call's own stream either.
            for each in other_streams if call.shape else (stream, *other_streams):
                driver.call("cuStreamSynchronize", each)
            with output.captured() if self._may_print or not call.shape else nullcontext():
                result = start()
                driver.call("cuStreamSynchronize", stream)
            _unfinished.pop(gpu, None)
            if has_host_arrays:
                memory.bring_back(call, addresses, stream)
        return result

    def copied(self, call: Call) -> Call:
        def copy_of(buffer: Buffer) -> bytearray:
            if buffer.gpu is None:
                return bytearray(host_bytes(buffer.address, buffer.size))
            with self._worded(buffer.gpu), driver.on(buffer.gpu):
                driver.call("cuCtxSynchronize")
                return memory.read(buffer.address, buffer.size)

        _place_of(call)
        return copied(call, copy_of)

    def time(self, call: Call) -> list[float]:
        gpu, stream = _place_of(call)[0], LEGACY_STREAM
        with self._worded(gpu, call), driver.on(gpu), ExitStack() as lifetime:
            code = self._images.ready(call.function.image, gpu, whole=not call.shape)
            driver.call("cuCtxSynchronize")
            addresses = memory.placed(call, stream, lifetime)
            used = [*zip(addresses, (each.size for each in call.buffers), strict=True)]
            used += [(code.variable(n), each.size) for n, each in self._first.variables.items()]
            restore = memory.saved(used, stream, lifetime)
            clock = Clock(gpu, lifetime)
            start = self._prepared(call, code, addresses, gpu, stream, clock.stop)

            def run_once() -> float:
                clock.start()
                start()
                restore()
                seconds = clock.seconds()
                _unfinished.pop(gpu, None)
                return seconds

            with output.captured(is_shown=False):
                return samples(run_once)

    def changed(self) -> Mapping[int, bytes]:
        with self._worded():
            return self._images.changed()

    def read(self, variable: int) -> bytes:
        with self._worded():
            return self._images.read(variable)

    def write(self, variable: int, value: bytes) -> None:
        with self._worded():
            self._images.write(variable, value)

    def close(self) -> None:
        if not self._may_be_in_use:  # By a kernel that is still queued, or by a CUDA graph.
            self._images.unload()

    @contextmanager
    def _worded(self, gpu: int | None = None, call: Call | None = None) -> Iterator[None]:
        try:
            yield
        except driver.DriverError as error:
            gpus = list(_unfinished) if gpu is None else [gpu]
            blamed = gpus if failures.is_sticky(error) else []
            unfinished = [name for each in blamed for name in _unfinished.pop(each, ())]
            raise failures.worded(error, call, unfinished, self._recipe.target.platform) from None

    def _prepared(
        self,
        call: Call,
        code: Cubin | Library,
        addresses: Sequence[int],
        gpu: int,
        stream: int,
        on_queued: Callable[[], None] = lambda: None,
    ) -> Callable[[], bytes]:
        """From the function's start until `on_queued` is all that a timing should see."""
        function, arguments = call.function, memory.argument_list(call, addresses)
        name = function.declared.name

        def call_host_function() -> bytes:
            assert isinstance(code, Library)
            result = ctypes.create_string_buffer(function.result_bytes)
            _unfinished.setdefault(gpu, {})[f"launched by {name}"] = None
            code.call(function, arguments, result, on_queued)
            return result.raw

        if not call.shape:
            return call_host_function
        kernel, (grid, block, shared) = code.kernel(function.number), call.shape
        if shared > self._shared_bytes.get(kernel, 0):
            _grant_shared_memory(kernel, name, shared, gpu)
            self._shared_bytes[kernel] = shared

        def launch() -> bytes:
            driver.call("cuLaunchKernel", kernel, *grid, *block, shared, stream, arguments, None)
            on_queued()
            _unfinished.setdefault(gpu, {})[name] = None
            return b""

        return launch


def _grant_shared_memory(kernel: int, name: str, size: int, gpu: int) -> None:
    try:
        driver.call("cuFuncSetAttribute", kernel, driver.MAX_DYNAMIC_SHARED_BYTES, size)
    except driver.DriverError as error:
        if failures.is_sticky(error):
            raise
        limit = driver.attribute(gpu, driver.MOST_SHARED_BYTES)
        raise too_much_shared_memory(name, size, limit) from None


def _place_of(call: Call) -> tuple[int, int, list[int]]:
    """The GPU and the stream of the call's first device array, and its other arrays' streams."""
    arrays = [each.array for each in call.pointers if each.array.gpu is not None]
    gpus = list(dict.fromkeys(each.gpu for each in arrays if each.gpu is not None))
    if len(gpus) > 1:
        problem = f"These arrays are on GPUs {gpus[0]} and {gpus[1]}. Move them all to one."
        raise refusal(call.function, ValueError, problem)
    stream, *others = dict.fromkeys(each.stream for each in arrays) or [LEGACY_STREAM]
    return gpus[0] if gpus else driver.current_gpu(), stream, others
