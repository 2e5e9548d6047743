"""A built extension, and how one of its functions is called."""

import builtins
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from nvcc_plugin.kernels.arguments.arrays import Array, tell_autograd, view
from nvcc_plugin.kernels.calls import Call, Passed, address_of, gathered
from nvcc_plugin.kernels.child.messages import request_for
from nvcc_plugin.kernels.child.replay import worker_apart
from nvcc_plugin.kernels.extensions import allocator, gradients
from nvcc_plugin.kernels.extensions.lending import ON_DEVICE, Loan, tensor_in
from nvcc_plugin.kernels.extensions.recipe import CALL, FETCH
from nvcc_plugin.kernels.extensions.wire import Thrown, dtype_number, pytorch, unpacked, words
from nvcc_plugin.kernels.failures import AtItsLine, CallError
from nvcc_plugin.kernels.gpu import driver, failures
from nvcc_plugin.kernels.images import BuiltFunction
from nvcc_plugin.kernels.launch import copy_of
from nvcc_plugin.kernels.loaded import Loaded
from nvcc_plugin.vocabulary import speaking

_LIST_DEFINITIONS = -1
_WHOLE_ANSWER = -1

Send = Callable[[Call], bytes]


class Bound(NamedTuple):
    call: Call
    """As a child process makes it: on its first GPU, with memory from cudaMalloc."""
    loan: Loan


class Extension:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self._allocator = None if loaded.is_on_cpu else allocator.Allocator()

    @cached_property
    def definitions(self) -> list[tuple[Any, ...]]:
        """What its PYBIND11_MODULE and TORCH_LIBRARY blocks define, as bindings.h words it."""
        return list(self.call(self.bound("PYBIND11_MODULE", _LIST_DEFINITIONS, Loan(), b"")))

    def bound(
        self, name: str, number: int, loan: Loan, values: bytes, *, is_for_host: bool = False
    ) -> Bound:
        def is_on_device(tensor: Any) -> bool:
            return (
                not is_for_host if self.loaded.is_on_cpu else allocator.gpu_of(tensor) is not None
            )

        head = words(0, 0, 0, dtype_number(pytorch().get_default_dtype()), number)
        request = head + loan.table(is_on_device) + values
        arrays = gathered(list(loan.arrays(len(head))))
        call = Call(self._entry(CALL.name, name), None, [request], *arrays)
        return Bound(call._replace(timeout=self.loaded.timeout), loan)

    def call(self, bound: Bound) -> Any:
        loaded = self.loaded
        with loaded.lock, speaking(loaded.vocabulary):
            here = bound._replace(call=self.in_this_process(bound, on_current_stream=True))
            with self.serving():
                return self.result(here, partial(loaded.backend.call, wait=True))

    def apart(self, bound: Bound, *, is_rehearsal: bool = False) -> tuple[Any, Loan, list[str]]:
        """On copies, in a child process. Gives the result, the copies and any warnings."""
        call, warnings = copy_of(self.loaded, bound.call), list[str]()
        loan, variables = bound.loan.on_copies(call), self.loaded.changed_variables()
        with worker_apart(self.loaded, call, is_checked=not is_rehearsal) as worker:

            def send(call: Call) -> bytes:
                served = worker.serve(request_for(call, variables, {}), is_quiet=is_rehearsal)
                warnings.extend(map(str, served.warnings))
                return served.result

            return self.result(Bound(call, loan), send), loan, warnings

    def in_this_process(self, bound: Bound, *, on_current_stream: bool) -> Call:
        """It is to be made while `serving`."""
        if not self._allocator:
            return bound.call
        gpu = self._allocator.gpu = (
            allocator.current_gpu() if bound.loan.gpu is None else bound.loan.gpu
        )
        stream = allocator.current_stream(gpu) if on_current_stream else 0
        # Timing throws each result away, so none is handed over.
        self._allocator.keeps_results = on_current_stream
        setting = words(self._allocator.address, stream, gpu)
        return bound.call._replace(arguments=[setting + bound.call.arguments[0][len(setting) :]])

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Raises what the allocator raised meanwhile, which a timing would not notice."""
        if not self._allocator:
            yield
            return
        try:
            # An empty tensor lends no array, and the backend then uses the current context's GPU.
            with driver.on(self._allocator.gpu):
                yield
        except driver.DriverError as error:
            raise failures.worded(error, None, [], self.loaded.recipe.target.platform) from None
        finally:
            self._allocator.end_call()

    def result(self, bound: Bound, send: Send) -> Any:
        """Makes the call, and brings over whatever it returns."""
        (call, loan), name = bound, bound.call.function.declared.name
        head = send(call)
        (size,) = struct.unpack_from("=q", head)
        answer = head[8 : 8 + size]
        if len(answer) < size:
            space = bytearray(size)
            array = Array(space, address_of(space), size, "uint8", (size,), True)
            send(self._fetching(name, _WHOLE_ANSWER, array))
            answer = bytes(space)
        storages: dict[int, Any] = {}

        def new_storage(number: int, size: int, is_on_device: bool, address: int) -> Any:
            if self._allocator and (address or (is_on_device and not size)):
                handed_over = self._allocator.handed_over
                return handed_over[address] if size else allocator.new_bytes(0, self._allocator.gpu)
            memory = allocator.new_bytes(size, None)
            if size:
                send(self._fetching(name, number, view(memory)))
            setattr(memory.untyped_storage(), ON_DEVICE, is_on_device)
            return memory

        def tensor(tag: str, number: int, *facts: Any) -> Any:
            if tag == "A":
                return loan.tensors[number]
            *storage, dtype, offset, sizes, strides, requires_grad, has_history = facts
            if tag == "V":
                made = loan.view(number, dtype, offset, sizes, strides)
            else:
                if number not in storages:
                    storages[number] = new_storage(number, *storage)
                made = tensor_in(storages[number], dtype, offset, sizes, strides)
            if has_history and pytorch().is_grad_enabled():
                return gradients.refusing_backward(made, name, loan.tensors)
            return made.requires_grad_() if requires_grad else made

        result, rewritten, modified, is_kept = unpacked(answer, tensor)
        for number in () if loan.is_of_copies else rewritten:
            gradients.refuse_backward_through(loan.tensors[number], name, loan.tensors)
        tell_autograd(loan.tensors_in(modified))
        if isinstance(result, Thrown):
            raise _exception(result.python_class)(result.text)
        if is_kept:
            raise CallError(
                f"`{name}` kept one of its tensors after it returned, but under nvcc-plugin an "
                "argument lasts only for its call. Keep its .clone() instead."
            )
        return result

    def _entry(self, entry: str, shown_as: str) -> BuiltFunction:
        (function,) = self.loaded.functions[entry]
        return function._replace(declared=function.declared._replace(name=shown_as))

    def _fetching(self, name: str, number: int, array: Array) -> Call:
        arguments: Sequence[bytes] = words(number), words(0)
        arrays = gathered([Passed(1, 0, "result", array, True, 1)])
        return Call(self._entry(FETCH.name, name), None, arguments, *arrays, is_follow_up=True)


@cache
def _exception(name: str) -> type[Exception]:
    base = getattr(builtins, name, None) or pytorch().cuda.OutOfMemoryError
    return type(name, (AtItsLine, base), {"__module__": base.__module__})
