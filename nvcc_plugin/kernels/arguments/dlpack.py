"""Reads a DLPack capsule, as the protocol's specification lays it out."""

import ctypes
from typing import Any, NamedTuple

CUDA, CUDA_MANAGED = 2, 13
ON_HOST = (1, 3)

_READ_ONLY = 1
_STEMS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_BOOL = 6

_is_named = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_IsValid", ctypes.pythonapi)
)
_address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p * 2),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


class Exported(NamedTuple):
    capsule: object
    """It is left unconsumed, so the memory lives exactly as long as it does."""
    address: int
    size: int
    dtype: str
    shape: tuple[int, ...]
    is_contiguous: bool
    is_writable: bool


def export(value: Any, stream: int | None) -> Exported:
    try:
        capsule = value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # It predates version 1.
        capsule = value.__dlpack__(stream=stream)
    if _is_named(capsule, b"dltensor_versioned"):
        versioned = _Versioned.from_address(_address_in(capsule, b"dltensor_versioned"))
        tensor, is_writable = versioned.tensor, not versioned.flags & _READ_ONLY
    else:
        tensor, is_writable = _Tensor.from_address(_address_in(capsule, b"dltensor")), True
    shape = tuple(tensor.shape[: tensor.ndim])
    count, is_contiguous = 1, True
    for axis in reversed(range(tensor.ndim)):
        is_contiguous &= not tensor.strides or shape[axis] == 1 or tensor.strides[axis] == count
        count *= shape[axis]
    stem = _STEMS.get(tensor.code, f"DLPack's type {tensor.code} of ")
    dtype = "bool" if tensor.code == _BOOL else f"{stem}{tensor.bits}"
    address = (tensor.data or 0) + tensor.byte_offset
    size = count * tensor.lanes * tensor.bits // 8
    return Exported(capsule, address, size, dtype, shape, is_contiguous or not count, is_writable)
