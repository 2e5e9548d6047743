"""Finds where an array's elements lie, and checks them against the pointer that is to get them.

NumPy, PyTorch and CuPy are never imported here: whoever has such an array has imported its library.
Each error's text continues a sentence about the parameter.
"""

import math
import sys
from collections.abc import Iterable
from functools import lru_cache
from types import FrameType
from typing import Any, NamedTuple

from nvcc_plugin.kernels.arguments import dlpack, layouts
from nvcc_plugin.kernels.arguments.scalars import described
from nvcc_plugin.kernels.signature import Type

LEGACY_STREAM = 0
_LEGACY_STREAM_IN_DLPACK = 1
_WIDEST_ACCESS = 16
_KEEPING_THEIR_OWN_VERSIONS = ("torch.autograd.function", "torch._library.custom_ops")


class Array(NamedTuple):
    owner: object
    """Keeps the memory alive."""
    address: int
    size: int
    """In bytes."""
    dtype: str
    shape: tuple[int, ...]
    is_writable: bool
    gpu: int | None = None
    """None for host memory."""
    stream: int = LEGACY_STREAM
    """Where its library now queues work."""
    knows_stream: bool = True
    """Otherwise its library has only made `stream` wait for it, and will not wait in turn."""
    lead_bytes: int = 0
    """How far off alignment a copy must begin, to fault where the same view on a GPU would."""


def array_for(value: Any, wanted: Type) -> Array:
    array = view(value)
    if wanted.kind != "v":
        _check_elements(array, value, wanted)
    if not (array.is_writable or wanted.is_const):
        raise ValueError(
            "may be written to, and this array is read-only. Declare the parameter const, "
            "or pass a copy."
        )
    return array


def tell_autograd(written: Iterable[object]) -> None:
    """It then refuses a gradient that needs a value which a kernel may have overwritten.

    An autograd.Function says itself what it modifies, and its inputs are often not const.
    """
    if torch := sys.modules.get("torch"):
        tensors = [each for each in written if isinstance(each, torch.Tensor)]
        if tensors and not _is_inside_an_operator():
            for tensor in tensors:
                if not tensor.is_inference():
                    torch.autograd.graph.increment_version(tensor)


def _is_inside_an_operator() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") not in _KEEPING_THEIR_OWN_VERSIONS:
        frame = frame.f_back
    return frame is not None


def view(value: Any) -> Array:
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if numpy and isinstance(value, numpy.ndarray):
        return _of_numpy(value, numpy)
    if torch and isinstance(value, torch.Tensor):
        return _of_torch(value, torch)
    if hasattr(value, "__dlpack_device__"):
        return _of_dlpack(value)
    if hasattr(value, "__cuda_array_interface__"):
        return _of_cuda_interface(value)
    cure = " Make one with np.array(…, dtype=…)." if isinstance(value, list | tuple) else ""
    raise TypeError(f"takes an array, a tensor or None, not {described(value)}.{cure}")


def _of_numpy(value: Any, numpy: Any) -> Array:
    flags = value.flags
    if not flags.c_contiguous:
        raise _strided("np.ascontiguousarray(…)")
    if type(value) is not numpy.ndarray and numpy.ma.is_masked(value):
        raise ValueError("would not see this array's mask. Pass its .filled().")
    dtype = _numpy_name(value.dtype)
    return Array(value, value.ctypes.data, value.nbytes, dtype, value.shape, flags.writeable)


@lru_cache(maxsize=64)  # NumPy takes microseconds to give a name.
def _numpy_name(dtype: Any) -> str:
    if dtype.hasobject:
        raise TypeError("cannot take an array of Python objects. Convert it with .astype(…).")
    return str(dtype.name if dtype.isnative else f"byte-swapped {dtype.name}")


def _of_torch(value: Any, torch: Any) -> Array:
    if value.layout != torch.strided or value.is_nested:
        raise TypeError("takes a dense tensor. Pass this one's .to_dense().")
    if not value.is_contiguous():
        raise _strided(".contiguous()")
    if value.is_conj() or value.is_neg():
        raise ValueError("would not see this view's sign. Pass its .resolve_conj().resolve_neg().")
    device, dtype = value.device, str(value.dtype).removeprefix("torch.")
    if device.type not in ("cpu", "cuda"):
        raise _elsewhere(str(device))
    size = value.numel() * value.element_size()
    array = Array(value, address_of_tensor(value), size, dtype, tuple(value.shape), True)
    if device.type == "cpu":
        offset = value.storage_offset() * value.element_size()
        return array._replace(lead_bytes=offset % _WIDEST_ACCESS) if offset else array
    return array._replace(gpu=device.index, stream=torch.cuda.current_stream(device).cuda_stream)


def address_of_tensor(value: Any) -> int:
    try:
        address: int = value.data_ptr()
    except RuntimeError:
        address = 0
    if value.numel() and not address:
        raise ValueError(
            "takes a tensor that has memory of its own, which one under torch.vmap, torch.func or "
            "a tracer lacks. Call it outside those, or from a torch.library.custom_op."
        )
    return address


def _of_dlpack(value: Any) -> Array:
    device_type, device = value.__dlpack_device__()
    gpu, stream, stream_in_dlpack, is_cupy = None, LEGACY_STREAM, None, False
    if device_type in (dlpack.CUDA, dlpack.CUDA_MANAGED):
        gpu, cupy = device, sys.modules.get("cupy")
        if cupy and isinstance(value, cupy.ndarray):
            is_cupy = True
            stream = cupy.cuda.get_current_stream(device).ptr
        stream_in_dlpack = stream or _LEGACY_STREAM_IN_DLPACK
    elif device_type not in dlpack.ON_HOST:
        raise _elsewhere(f"a device of DLPack's type {int(device_type)}")
    try:
        found = dlpack.export(value, stream_in_dlpack)
    except (BufferError, RuntimeError) as error:
        raise ValueError(f"cannot take this array, which its library withholds: {error}") from None
    if not found.is_contiguous:
        raise _strided("ascontiguousarray(…)")
    is_writable = found.is_writable and not type(value).__module__.startswith("jax")
    facts = (found.address, found.size, found.dtype, found.shape, is_writable)
    return Array((value, found.capsule), *facts, gpu, stream, is_cupy)


def _of_cuda_interface(value: Any) -> Array:
    """As Numba's device arrays have. Its stream is one that must be waited for, or None."""
    import numpy

    from nvcc_plugin.kernels.gpu import driver

    facts = value.__cuda_array_interface__
    if facts.get("mask") is not None:
        raise ValueError("would not see this array's mask.")
    dtype, shape = numpy.dtype(facts["typestr"]), tuple(facts["shape"])
    size = dtype.itemsize * math.prod(shape)
    steps = (dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    axes = zip(shape, steps, facts.get("strides") or (), strict=False)
    if size and any(extent > 1 and stride != step for extent, step, stride in axes):
        raise _strided("a contiguous array")
    address, is_read_only = facts["data"]
    stream = facts.get("stream") or LEGACY_STREAM
    stream = LEGACY_STREAM if stream == _LEGACY_STREAM_IN_DLPACK else stream
    gpu = driver.gpu_of(address) if size else driver.current_gpu()
    return Array(
        value, address or 0, size, _numpy_name(dtype), shape, not is_read_only, gpu, stream, False
    )


def _strided(cure: str) -> ValueError:
    return ValueError(
        "takes elements that lie one after another, row by row, and this array is a strided or "
        f"transposed view. Pass a copy from {cure}, and read any results from that copy."
    )


def _elsewhere(device: str) -> ValueError:
    return ValueError(f"takes an array on the host or an NVIDIA GPU, and this one is on {device}.")


def _check_elements(array: Array, value: Any, wanted: Type) -> None:
    if wanted.kind == "s" and getattr(getattr(value, "dtype", None), "names", None):
        layouts.check_dtype(value.dtype, wanted)
    if array.dtype not in wanted.array_dtypes:
        if wanted.kind == "s":
            raise TypeError(
                f"points to structs of {wanted.scalar_bytes} bytes, and this array is "
                f"{array.dtype}. Pass a structured array, or a view of the bytes as uint8. "
                f"{layouts.where_dtype_is(wanted)}"
            )
        cure = (
            f".to(torch.{wanted.dtype})" if hasattr(value, "to") else f'.astype("{wanted.dtype}")'
        )
        if wanted.kind == "g" and not hasattr(value, "to"):
            cure = ".astype(ml_dtypes.bfloat16), or use a tensor, as NumPy has no such dtype"
        if not wanted.is_const:
            cure += ", before the call, and read any results from that copy"
        raise TypeError(
            f"takes {wanted.dtype} elements, and this array is {array.dtype}. "
            f"Convert it with {cure}."
        )
    if array.size % wanted.size:
        raise ValueError(
            f"points to elements of {wanted.size} bytes, and this array's {array.size} bytes are "
            "not a whole number of them."
        )
