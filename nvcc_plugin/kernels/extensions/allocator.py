"""Gives an extension on a GPU its memory from PyTorch's allocator. See native/storage.h."""

import ctypes
from typing import Any

from nvcc_plugin.kernels.extensions.wire import pytorch

_ALLOCATE, _RELEASE, _HAND_OVER = range(3)
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_int64, ctypes.c_uint64)


class Allocator:
    """Its tensors are bytes, by their addresses."""

    def __init__(self) -> None:
        self.gpu, self.keeps_results = 0, True
        self.failure: BaseException | None = None
        self.handed_over: dict[int, Any] = {}
        self._in_use: dict[int, Any] = {}
        self._callback = _CALLBACK(self._run)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def end_call(self) -> None:
        """Raises what PyTorch's allocator raised during it, or an interrupt."""
        self.handed_over.clear()
        failure, self.failure = self.failure, None
        if failure:
            raise failure from None

    def _run(self, service: int, number: int) -> int:
        try:
            if service == _ALLOCATE:
                memory = new_bytes(number, self.gpu)
                self._in_use[address := int(memory.data_ptr())] = memory
                return address
            if service == _RELEASE:
                del self._in_use[number]
            elif self.keeps_results:
                self.handed_over[number] = self._in_use[number]
        except BaseException as error:  # It cannot cross C++, which throws for a null address.
            self.failure = error
        return 0


def new_bytes(count: int, gpu: int | None) -> Any:
    torch = pytorch()
    return torch.empty(count, dtype=torch.uint8, device="cpu" if gpu is None else f"cuda:{gpu}")


def gpu_of(tensor: Any) -> int | None:
    return int(tensor.device.index) if tensor.is_cuda else None


def current_gpu() -> int:
    """PyTorch changes the thread's context only when it must, so the driver may name another."""
    cuda = pytorch().cuda
    return int(cuda.current_device()) if cuda.is_available() else 0


def current_stream(gpu: int) -> int:
    cuda = pytorch().cuda
    return int(cuda.current_stream(gpu).cuda_stream) if cuda.is_available() else 0
