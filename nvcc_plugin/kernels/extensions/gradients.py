"""Where autograd would have recorded the C++, has it refuse the gradient and not drop a part."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

from nvcc_plugin.kernels.extensions.wire import pytorch


def refusing_backward(result: Any, function: str, arguments: Sequence[Any]) -> Any:
    """The same memory, as a tensor that depends on every argument."""
    return _refusing(result, f"`{function}` returned a view or a copy of", arguments)


def refuse_backward_through(written: Any, function: str, arguments: Sequence[Any]) -> None:
    """It copies the values over themselves, so PyTorch's own rules for such a write apply."""
    if pytorch().is_grad_enabled():
        what = f"`{function}` overwrote an argument that is, or was copied from,"
        written.copy_(_refusing(written.detach().clone(), what, arguments))


def _refusing(tensor: Any, what: str, arguments: Sequence[Any]) -> Any:
    # The C++ may have made the tensor that requires a gradient itself.
    sources = [each for each in arguments if each.requires_grad]
    sources = sources or [pytorch().empty(0, requires_grad=True)]
    return _unrecorded().apply((tensor, what), *sources)


@cache
def _unrecorded() -> Any:
    def forward(context: Any, made: tuple[Any, str], *_sources: object) -> Any:
        tensor, context.what = made
        return tensor

    def backward(context: Any, _gradient: object) -> NoReturn:
        raise RuntimeError(
            f"{context.what} a tensor that requires a gradient, and nvcc-plugin does not record "
            "C++ for autograd. Call it from a torch.autograd.Function."
        )

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type("Unrecorded", (pytorch().autograd.Function,), methods)
