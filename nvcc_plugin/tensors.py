"""Takes PyTorch's tensors and CuPy's arrays to the host and back, and imports neither library."""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray


def on_host(value: Any) -> Any:
    """A tensor stays a tensor, which NumPy can take unless `is_bfloat16`. Other values pass."""
    if _is_torch(value):
        return value.detach().cpu().resolve_conj().resolve_neg()
    return value.get() if _is_cupy(value) else value


def is_bfloat16(value: Any) -> bool:
    """Whether it is a tensor of that dtype, which NumPy lacks."""
    return _is_torch(value) and "bfloat16" in str(value.dtype)


def like(original: Any, array: "NDArray[Any]") -> object:
    """In the library, and on the device, that `original` came from."""
    if _is_torch(original):
        return sys.modules["torch"].from_numpy(array).to(original.device)
    if _is_cupy(original):
        with original.device:
            return sys.modules["cupy"].asarray(array)
    return array


def _is_torch(value: object) -> bool:
    return hasattr(value, "detach") and hasattr(value, "resolve_conj")


def _is_cupy(value: object) -> bool:
    return hasattr(value, "__cuda_array_interface__") and hasattr(value, "get")


def as_numpy(data: bytes | memoryview, dtype: str) -> "NDArray[Any]":
    """A flat copy. NumPy has no bfloat16, so that becomes float32."""
    import numpy

    if dtype == "bfloat16":
        data, dtype = (numpy.frombuffer(data, "uint16").astype("uint32") << 16).tobytes(), "float32"
    if dtype.startswith(("void", "bytes")):
        dtype = f"V{int(dtype.lstrip('voidbytes')) // 8}"
    return numpy.frombuffer(data, dtype).copy()
