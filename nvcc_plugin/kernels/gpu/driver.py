"""The CUDA driver's functions that modules use, through ctypes.

NVIDIA's own bindings are no option, since Colab and PyTorch pin versions that exclude each other.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_size_t, c_ubyte, c_uint, c_void_p
from functools import cache
from typing import Any

from nvcc_plugin.errors import RunError
from nvcc_plugin.vocabulary import terms

LIBRARY = "libcuda.so.1"
MAX_DYNAMIC_SHARED_BYTES = 8  # CUfunction_attribute
L2_CACHE_BYTES, MOST_SHARED_BYTES = 38, 97  # CUdevice_attribute
_DEVICE_ORDINAL = 9  # CUpointer_attribute

_HANDLE = _ADDRESS = c_void_p
_NEW = POINTER(c_void_p)
_PARAMETERS: dict[str, tuple[Any, ...]] = {
    "cuInit": (c_uint,),
    "cuGetErrorName": (c_int, POINTER(c_char_p)),
    "cuGetErrorString": (c_int, POINTER(c_char_p)),
    "cuDeviceGet": (POINTER(c_int), c_int),
    "cuDeviceGetAttribute": (POINTER(c_int), c_int, c_int),
    "cuDevicePrimaryCtxRetain": (_NEW, c_int),
    "cuCtxGetDevice": (POINTER(c_int),),
    "cuCtxPushCurrent_v2": (_HANDLE,),
    "cuCtxPopCurrent_v2": (_NEW,),
    "cuCtxSynchronize": (),
    "cuModuleLoadData": (_NEW, c_char_p),
    "cuModuleUnload": (_HANDLE,),
    "cuModuleGetFunction": (_NEW, _HANDLE, c_char_p),
    "cuModuleGetGlobal_v2": (_NEW, _HANDLE, _HANDLE, c_char_p),
    "cuFuncSetAttribute": (_HANDLE, c_int, c_int),
    "cuLaunchKernel": (_HANDLE, *(c_uint,) * 7, _HANDLE, _NEW, _NEW),
    "cuPointerGetAttribute": (POINTER(c_int), c_int, _ADDRESS),
    "cuMemAlloc_v2": (_NEW, c_size_t),
    "cuMemFree_v2": (_ADDRESS,),
    "cuMemcpyHtoDAsync_v2": (_ADDRESS, c_void_p, c_size_t, _HANDLE),
    "cuMemcpyDtoHAsync_v2": (c_void_p, _ADDRESS, c_size_t, _HANDLE),
    "cuMemcpyDtoDAsync_v2": (_ADDRESS, _ADDRESS, c_size_t, _HANDLE),
    "cuMemsetD8Async": (_ADDRESS, c_ubyte, c_size_t, _HANDLE),
    "cuStreamSynchronize": (_HANDLE,),
    "cuStreamIsCapturing": (_HANDLE, POINTER(c_int)),
    "cuEventCreate": (_NEW, c_uint),
    "cuEventRecord": (_HANDLE, _HANDLE),
    "cuEventElapsedTime": (POINTER(c_float), _HANDLE, _HANDLE),
    "cuEventDestroy_v2": (_HANDLE,),
}


class DriverError(Exception):
    def __init__(self, function: str, code: int, name: str, text: str) -> None:
        self.function, self.code, self.name, self.text = function, code, name, text
        super().__init__(f"{function} failed ({name}, error {code}): {text}.")


@cache
def _functions() -> dict[str, Any]:
    try:
        library = ctypes.CDLL(LIBRARY)
    except OSError:
        cure = f"Move to a machine with one, or run on the CPU with {terms().on_cpu}."
        raise RunError(f"There is no GPU here, or no NVIDIA driver. {cure}") from None
    functions = {name: library[name] for name in _PARAMETERS}
    for name, function in functions.items():
        function.argtypes = _PARAMETERS[name]
    return functions


def _text(function: str, code: int) -> str:
    text = c_char_p()
    _functions()[function](code, byref(text))
    return (text.value or b"unknown").decode()


def call(function: str, *arguments: object) -> None:
    if code := _functions()[function](*arguments):
        raise DriverError(
            function, code, _text("cuGetErrorName", code), _text("cuGetErrorString", code)
        )


def attempt(function: str, *arguments: object) -> None:
    """For tidying up, which must not hide the failure that came before it."""
    _functions()[function](*arguments)


def get(function: str, *arguments: object, kind: Any = c_void_p) -> Any:
    """For a function whose first parameter is its answer."""
    answer = kind()
    call(function, byref(answer), *arguments)
    return answer.value


def current_gpu() -> int:
    """That of this thread's context, as PyTorch or CuPy has set it, and otherwise the first."""
    device = c_int(0)
    attempt("cuCtxGetDevice", byref(device))
    return device.value


def gpu_of(address: int) -> int:
    """Raises `ValueError`, which continues a sentence about a parameter."""
    try:
        return int(get("cuPointerGetAttribute", _DEVICE_ORDINAL, address, kind=c_int))
    except DriverError as error:
        raise ValueError(f"takes memory that the driver knows, and {error}") from None


def is_capturing(stream: int) -> bool:
    """Whether its work now goes into a CUDA graph. The legacy stream's never does."""
    status = c_int(0)
    if stream:
        call("cuStreamIsCapturing", stream, byref(status))
    return bool(status.value)


def attribute(gpu: int, which: int) -> int:
    return int(get("cuDeviceGetAttribute", which, _device(gpu), kind=c_int))


def _device(gpu: int) -> int:
    call("cuInit", 0)
    return int(get("cuDeviceGet", gpu, kind=c_int))


@cache
def _primary_context(gpu: int) -> int:
    """The one that the runtime API uses, and so PyTorch and CuPy. It is never released."""
    return int(get("cuDevicePrimaryCtxRetain", _device(gpu)))


@contextmanager
def on(gpu: int) -> Iterator[None]:
    """Leaves this thread's current context as it was."""
    call("cuCtxPushCurrent_v2", _primary_context(gpu))
    try:
        yield
    finally:
        attempt("cuCtxPopCurrent_v2", byref(c_void_p()))
