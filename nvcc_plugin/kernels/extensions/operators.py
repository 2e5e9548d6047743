"""Puts what TORCH_LIBRARY defines into `torch.ops`."""

from collections.abc import Callable
from typing import Any

from nvcc_plugin.kernels.extensions.extension import Extension
from nvcc_plugin.kernels.extensions.functions import Overload, TensorFunction
from nvcc_plugin.kernels.extensions.unsupported import UnsupportedError
from nvcc_plugin.kernels.extensions.wire import pytorch

_FOR_ANY_DEVICE = "CompositeImplicitAutograd"
_KEYS = ("CPU", "CUDA", "CompositeExplicitAutograd", _FOR_ANY_DEVICE)

_libraries: dict[str, Any] = {}
"""By an operator's whole name. An edit's operator takes the place of the one before."""


def register(extension: Extension) -> None:
    schemas: dict[str, str] = {}
    kernels: dict[str, dict[str, Overload]] = {}
    for kind, text, *rest in extension.definitions:
        if kind == "function":
            continue
        space, key, *listed = rest
        short, bracket, parameters = text.removeprefix(f"{space}::").partition("(")
        name = f"{space}::{short.strip()}"
        if listed:
            overload = Overload.of(extension, short.strip(), *listed)
            if key not in ("", *_KEYS) or not overload.can_be_called:
                raise UnsupportedError(
                    f"the dispatch key or the types of `{name}` ({key or 'any'})"
                )
            kernels.setdefault(name, {})[key or _FOR_ANY_DEVICE] = overload
        if kind != "implementation":
            schemas[name] = f"{short}({parameters}" if bracket else str(overload)
    for name in {**schemas, **kernels}:
        _register(extension, name, schemas.get(name), kernels.get(name, {}))


def _register(
    extension: Extension, name: str, schema: str | None, kernels: dict[str, Overload]
) -> None:
    torch, (space, _, short) = pytorch(), name.partition("::")
    if earlier := _libraries.pop(name, None):
        earlier._destroy()
    library = _libraries[name] = torch.library.Library(space, "FRAGMENT")
    if schema:
        library.define(schema)
    functions = {
        key: TensorFunction(extension, [each], is_for_host=key == "CPU")
        for key, each in kernels.items()
    }
    if extension.loaded.is_on_cpu and "CUDA" in functions:
        functions["CPU"] = functions.pop("CUDA")
    for key, function in functions.items():
        library.impl(short, _kernel(name, function), key)


def _kernel(name: str, function: TensorFunction) -> Callable[..., object]:
    """PyTorch leaves out each argument that has its default value."""
    base, _, overload = name.partition(".")

    def run(*given: object, **named: object) -> object:
        rest = pytorch()._C._get_schema(base, overload).arguments[len(given) :]
        return function(*given, *(named.get(each.name, each.default_value) for each in rest))

    return run
