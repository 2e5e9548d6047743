"""Chooses among kernels of one name, by the arguments of a call."""

from collections.abc import Callable, Mapping, Sequence

from nvcc_plugin.kernels.calls import Call, Shape, bind, in_order
from nvcc_plugin.kernels.failures import ArgumentTypeError
from nvcc_plugin.kernels.images import BuiltFunction

_AS_IN_CPP = {bool: "bool", int: "int32", float: "float64"}


def bind_one_of(
    overloads: Sequence[BuiltFunction],
    shape: Shape | None,
    given: Sequence[object],
    named: Mapping[str, object],
) -> Call:
    """Of those that take the arguments, the one that changes their numbers' types least."""
    if len(overloads) == 1:
        return bind(overloads[0], shape, given, named)
    calls, refusals = [], []
    for function in overloads:
        try:
            calls.append(bind(function, shape, given, named))
        except (TypeError, ValueError) as refusal:
            refusals.append(str(refusal))
    if not calls:
        raise ArgumentTypeError("\n".join(["No overload takes these arguments.", *refusals]))
    for aspect in (_is_floating, str):
        calls = [each for each in calls if _keeps(aspect, each.function, given, named)] or calls
    if len(calls) > 1:
        lead = "These arguments fit several overloads. Pick one from the kernel's .overloads."
        raise ArgumentTypeError("\n  ".join([lead, *(str(each.function) for each in calls)]))
    return calls[0]


def _is_floating(dtype: str) -> bool:
    return "float" in dtype


def _keeps(
    aspect: Callable[[str], object],
    function: BuiltFunction,
    given: Sequence[object],
    named: Mapping[str, object],
) -> bool:
    return all(
        aspect(_AS_IN_CPP.get(type(value)) or str(getattr(value, "dtype", "")))
        == aspect(parameter.type.dtype)
        for value, parameter in zip(
            in_order(function, given, named), function.parameters, strict=True
        )
        if not parameter.type.is_pointer
    )
