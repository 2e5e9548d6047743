"""With no GPU, lets "cuda" mean the CPU. What is not modelled here still raises in PyTorch.

A storage that would be on the GPU has the attribute ON_DEVICE, so that a move copies just where it
would copy there. Otherwise a kernel's writes could go to a copy, or change what `.cpu()` gave.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from nvcc_plugin.kernels.extensions.lending import ON_DEVICE
from nvcc_plugin.kernels.extensions.wire import pytorch
from nvcc_plugin.torch.patching import replaced

torch = pytorch()

_NOTE = (
    'No NVIDIA GPU found, so "cuda" means the CPU here. Timings are not GPU timings, and '
    "torch.cuda.is_available() stays false."
)
_MOVES = (torch.Tensor.to, torch.Tensor.cuda, torch.Tensor.cpu)
_DEVICE_OF = torch.Tensor.device.__get__
_DEVICE = torch.device("cpu")
"""The `device` of such a tensor. Libraries see the CPU, but this very object stands for "cuda"."""


def _is_cuda(device: object) -> bool:
    if device is _DEVICE:
        return True
    if isinstance(device, str | torch.device) and str(device).startswith("cuda"):
        device = torch.device(device).index or 0
    if type(device) is int and device:
        raise RuntimeError(f'With no GPU only "cuda:0" means the CPU, and not "cuda:{device}".')
    return type(device) is int


def _has_memory(tensor: Any) -> bool:
    is_wrapper = torch._C._functorch.is_functorch_wrapped_tensor(tensor)
    return torch._C._has_storage(tensor) and not is_wrapper


def _is_on_device(tensor: Any) -> bool:
    return _has_memory(tensor) and getattr(tensor.untyped_storage(), ON_DEVICE, False)


def _tensors_in(values: Iterable[object]) -> Iterator[Any]:
    for each in values:
        if isinstance(each, torch.Tensor):
            if _has_memory(each):
                yield each
        elif isinstance(each, list | tuple):
            yield from _tensors_in(each)


def _followed(result: Any, given: Iterable[object]) -> Any:
    """What an operator makes from a device tensor is one too. Its inputs stay as they are."""
    if made := [each.untyped_storage() for each in _tensors_in([result])]:
        inputs = [each.untyped_storage() for each in _tensors_in(given)]
        if any(getattr(each, ON_DEVICE, False) for each in inputs):
            for storage in made:
                if storage not in inputs and not hasattr(storage, ON_DEVICE):
                    setattr(storage, ON_DEVICE, True)
    return result


def _on_host(result: Any) -> Any:
    return result.clone() if isinstance(result, torch.Tensor) and _is_on_device(result) else result


def _on_device(result: Any, source: object) -> Any:
    """A result that shares the host's memory is copied first, as a move would copy it."""
    if not isinstance(result, torch.Tensor) or not _has_memory(result):
        return result
    is_shared = isinstance(source, torch.Tensor) and torch._C._is_alias_of(source, result)
    if not _is_on_device(result) and (is_shared or not result.untyped_storage().resizable()):
        result = result.clone()
    setattr(result.untyped_storage(), ON_DEVICE, True)
    return result


def _moved(move: Callable[..., Any], tensor: Any, *given: Any, **named: Any) -> Any:
    if move is torch.Tensor.to:
        place = named.get("device", given[0] if given else None)
        if not isinstance(place, str | int | torch.device):
            result = tensor.to(*given, **named)
            like = place if isinstance(place, torch.Tensor) else tensor
            return _on_device(result, tensor) if _is_on_device(like) else _on_host(result)
        if torch.device("cpu" if (to_cuda := _is_cuda(place)) else place).type != "cpu":
            return tensor.to(*given, **named)
        given = given if named.pop("device", None) is not None else given[1:]
    else:
        place = named.pop("device", given[0] if given else None)
        to_cuda, given = move is torch.Tensor.cuda, ()
        if to_cuda and place is not None and not _is_cuda(place):
            raise RuntimeError("Invalid device, must be cuda device")
    result = tensor.to("cpu", *given, **named)
    return _on_device(result, tensor) if to_cuda else _on_host(result)


class _Mode(torch.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
    def __torch_function__(
        self, function: Any, _types: object, given: Any = (), named: Any = None
    ) -> Any:
        named = dict(named or {})
        if function in _MOVES:
            return _moved(function, *given, **named)
        if function is torch.Tensor.pin_memory:
            return given[0].clone()
        if function is torch._C._nn._parse_to:  # `Module.to` moves each tensor to what this gives.
            device, *rest = function(*given, **named)
            is_ours = any(each is _DEVICE for each in (*given, *named.values()))
            return _DEVICE if is_ours else device, *rest
        named.pop("pin_memory", None)
        if _is_cuda(place := named.get("device")):
            named["device"] = "cpu"
            return _on_device(function(*given, **named), given[0] if given else None)
        if torch.compiler.is_compiling():  # It cannot trace a look at a storage.
            return function(*given, **named)
        if function == _DEVICE_OF and _is_on_device(given[0]):
            return _DEVICE
        if function is torch.Tensor.type_as:
            return _moved(torch.Tensor.to, *given, *named.values())
        result = function(*given, **named)
        if function is torch.Tensor.tolist:  # It may be long, and holds no tensor.
            return result
        return _followed(result, (*given, *named.values())) if place is None else _on_host(result)


class Event:
    """Work is over when its call returns, so the host's clock times it."""

    def __init__(self, *_given: object, **_named: object) -> None:
        self._seconds: float | None = None

    def record(self, stream: object = None) -> None:
        self._seconds = time.perf_counter()

    def synchronize(self) -> None:
        pass

    def query(self) -> bool:
        return True

    def elapsed_time(self, end: "Event") -> float:
        if self._seconds is None or end._seconds is None:
            raise RuntimeError("Both events must be recorded before calculating elapsed time.")
        return 1e3 * (end._seconds - self._seconds)


def _check_device(device: object = None) -> None:
    _is_cuda(device)


def _seed(seed: int) -> None:
    torch.default_generator.manual_seed(int(seed))


_IN_TORCH_CUDA = {
    "Event": Event,
    "synchronize": lambda device=None: _check_device(device),
    "set_device": lambda device: _check_device(device),
    "current_device": lambda: 0,
    "get_device_name": lambda device=None: "CPU (nvcc-plugin)",
    "manual_seed": lambda seed: _seed(seed),
    "manual_seed_all": lambda seed: _seed(seed),
}
"""torch._dynamo cannot be imported if two of these are one object."""


@contextmanager
def cuda_on_the_cpu() -> Iterator[None]:
    with ExitStack() as stack:
        for name, value in _IN_TORCH_CUDA.items():
            stack.enter_context(replaced(torch.cuda, name, value))
        stack.enter_context(_refusing_autocast())
        stack.enter_context(_in_backward_too())
        stack.enter_context(_Mode())
        print(_NOTE)
        yield


@contextmanager
def _in_backward_too() -> Iterator[None]:
    """PyTorch leaves a mode while that handles a call, and `backward` is such a call."""
    node = torch.autograd.function.BackwardCFunction

    def within_mode(method: Callable[..., object]) -> Callable[..., object]:
        def run(*given: object, **named: object) -> object:
            with _Mode():
                return method(*given, **named)

        return run

    with ExitStack() as stack:
        for name in {"apply", "apply_boxed"} & set(vars(node)):
            stack.enter_context(replaced(node, name, within_mode(getattr(node, name))))
        yield


@contextmanager
def _refusing_autocast() -> Iterator[None]:
    """PyTorch would turn it off, and compute in float32. Libraries make some on import."""
    autocast = torch.autocast
    make, enter = autocast.__init__, autocast.__enter__

    def making(
        self: Any,
        device_type: str,
        dtype: Any = None,
        enabled: bool = True,
        *rest: Any,
        **named: Any,
    ) -> None:
        self._wants_a_gpu = enabled and device_type == "cuda"
        make(self, device_type, dtype, enabled and not self._wants_a_gpu, *rest, **named)

    def entering(self: Any) -> object:
        if getattr(self, "_wants_a_gpu", False):
            raise RuntimeError(
                'Autocast for "cuda" needs a GPU, since the CPU would choose other dtypes. '
                "Convert the tensors yourself, or pass enabled=False."
            )
        return enter(self)

    with replaced(autocast, "__init__", making), replaced(autocast, "__enter__", entering):
        yield
