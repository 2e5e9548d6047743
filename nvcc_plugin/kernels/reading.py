"""What reading a module's variable gives. This file alone imports NumPy when it is loaded."""

from collections.abc import Callable
from typing import Any

import numpy
from numpy.typing import NDArray

from nvcc_plugin.kernels.failures import ArgumentValueError

_OPERATORS = (
    *("add", "sub", "mul", "truediv", "floordiv", "mod"),
    *("pow", "and", "or", "xor", "lshift", "rshift"),
)


def _on_a_copy(operator: str) -> Callable[["Reading", object], Any]:
    def apply(self: "Reading", other: object) -> Any:
        own = numpy.asarray(self) if self.flags.writeable else numpy.array(self)
        return getattr(own, f"__i{operator}__")(other)

    return apply


class Reading(numpy.ndarray[Any, Any]):
    """It is read-only, since a write would not reach the device. `variables["n"] += 1` works."""

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Reading":
        values.flags.writeable = False
        return values.view(cls)

    def __setitem__(self, index: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise ArgumentValueError(
                "This is a copy of the variable, so the device would not see the change. Assign "
                'the whole variable, as in m.variables["name"] = values, or change a .copy().'
            )
        super().__setitem__(index, value)

    def __array_wrap__(self, array: Any, context: Any = None, to_scalar: bool = False, /) -> Any:
        """So that sums and comparisons are plain."""
        plain = numpy.asarray(array)
        return plain if plain.ndim else plain[()]

    def __repr__(self) -> str:
        return repr(numpy.asarray(self))


for _name in _OPERATORS:
    setattr(Reading, f"__i{_name}__", _on_a_copy(_name))
