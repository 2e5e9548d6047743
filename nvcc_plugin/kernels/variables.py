"""A module's __device__, __constant__ and __managed__ variables, as a mapping."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from nvcc_plugin import tensors
from nvcc_plugin.kernels.arguments import layouts
from nvcc_plugin.kernels.arguments.arrays import array_for, view
from nvcc_plugin.kernels.arguments.values import Held, converted
from nvcc_plugin.kernels.calls import host_bytes
from nvcc_plugin.kernels.failures import ArgumentTypeError, ArgumentValueError, NoSuchKeyError
from nvcc_plugin.kernels.loaded import Loaded
from nvcc_plugin.kernels.signature import Type
from nvcc_plugin.vocabulary import speaking

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Variables(Mapping[str, "NDArray[Any]"]):
    """Reading one gives a read-only copy. It takes an array of its dtype and size, or numbers."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._numbers = {loaded.first.entries[each].name: each for each in loaded.first.variables}

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._numbers

    def __getitem__(self, name: str) -> "NDArray[Any]":
        from nvcc_plugin.kernels.reading import Reading

        number, type_ = self._find(name)
        with self._loaded.lock, speaking(self._loaded.vocabulary):
            values = tensors.as_numpy(self._loaded.backend.read(number), type_.dtype)
        values = values.view(layouts.dtype_of(type_)) if type_.fields else values
        return Reading.of(values.reshape(type_.extents))

    def __setitem__(self, name: str, value: object) -> None:
        number, type_ = self._find(name)
        try:
            data = _bytes_for(value, type_)
        except (TypeError, ValueError) as error:
            shown = ArgumentTypeError if isinstance(error, TypeError) else ArgumentValueError
            raise shown(f"`{self._declaration(name)}` {error}") from None
        with self._loaded.lock, speaking(self._loaded.vocabulary):
            self._loaded.backend.write(number, data)

    def __repr__(self) -> str:
        return "\n".join(map(self._declaration, self)) or "(no variables)"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def _find(self, name: str) -> tuple[int, Type]:
        if name not in self:
            names = ", ".join(self) or "none"
            problem = f"There is no variable {name}, or it is const. The module has: {names}."
            raise NoSuchKeyError(problem)
        return self._numbers[name], self._loaded.first.variables[self._numbers[name]]

    def _declaration(self, name: str) -> str:
        type_ = self._find(name)[1]
        element = type_.struct_name or type_.dtype
        return f"{name}: {element}{''.join(f'[{each}]' for each in type_.extents)}"


def _bytes_for(value: Any, wanted: Type) -> bytes:
    if not wanted.is_supported:
        raise TypeError("has a type that cannot come from Python.")
    if not getattr(value, "ndim", 0):
        value = value[()] if hasattr(value, "ndim") else value
        held: list[Held] = []
        data = converted(value, wanted, held)
        if held:
            raise TypeError(f"outlives any call, so `{held[0].path[1:]}` cannot take an array.")
        return data
    value = tensors.on_host(value)
    if (found := view(value)).size != wanted.size and found.dtype in wanted.array_dtypes:
        raise ValueError(f"holds {wanted.size} bytes, and this array has {found.size}.")
    array = array_for(value, replace(wanted, is_const=True))
    if array.gpu is not None:
        raise ValueError("takes an array in host memory.")
    return bytes(host_bytes(array.address, array.size))
