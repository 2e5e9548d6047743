"""An extension's functions, as Python calls them."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from nvcc_plugin.kernels.calls import Call
from nvcc_plugin.kernels.extensions.extension import Bound, Extension
from nvcc_plugin.kernels.extensions.lending import Loan
from nvcc_plugin.kernels.extensions.wire import Kind, packed, spelled
from nvcc_plugin.kernels.failures import ArgumentTypeError, CallError
from nvcc_plugin.kernels.launch import Measurable, copy_of, python_signature, time_of
from nvcc_plugin.kernels.shown import LaunchTime


class Overload(NamedTuple):
    name: str
    number: int
    result: Kind
    parameters: Mapping[str, Kind]
    defaults: Mapping[str, object]
    doc: str = ""

    @classmethod
    def of(cls, extension: Extension, name: str, listed: Any, *extras: Any) -> "Overload":
        """With no `py::arg`, the parameters have the names that the source gives them."""
        number, (_, result, *kinds) = listed
        named = [each for each in extras if isinstance(each, tuple)]
        declared = (each for each in extension.loaded.recipe.declared if each.name == name)
        candidates = [[each[0] for each in named], *(each.parameter_names for each in declared)]
        names = next(
            (
                each
                for each in candidates
                if len(set(filter(None, each))) == len(kinds) == len(each)
            ),
            [f"arg{place}" for place in range(len(kinds))],
        )
        defaults = {each[0]: each[1] for each in named if len(each) == 2}
        doc = "".join(each for each in extras if isinstance(each, str))
        return cls(name, number, result, dict(zip(names, kinds, strict=True)), defaults, doc)

    @property
    def can_be_called(self) -> bool:
        return "unknown" not in " ".join(map(spelled, (self.result, *self.parameters.values())))

    def __str__(self) -> str:
        parameters = (f"{spelled(kind)} {name}" for name, kind in self.parameters.items())
        return f"{self.name}({', '.join(parameters)}) -> {spelled(self.result)}"


class TensorFunction(Measurable):
    """Call it with the function's arguments. Its methods take the same, and work on copies."""

    def __init__(
        self, extension: Extension, overloads: list[Overload], *, is_for_host: bool = False
    ) -> None:
        super().__init__(extension.loaded)
        self._extension, self._overloads, self._is_for_host = extension, overloads, is_for_host
        self.__name__ = overloads[0].name
        self.__doc__ = "\n".join(f"{each}\n{each.doc}".strip() for each in overloads)

    def __call__(self, /, *arguments: object, **named: object) -> Any:
        return self._extension.call(self._bind(arguments, named))

    def time(self, /, *arguments: object, **named: object) -> LaunchTime:
        """Times it after a warm-up, with its allocations. Each run starts from the same tensors."""
        with self._loaded.lock:
            self._rehearse(arguments, named)
            bound = self._bind(arguments, named)
            call = self._extension.in_this_process(bound, on_current_stream=False)
            with self._extension.serving():
                return time_of(self._loaded, copy_of(self._loaded, call))

    @property
    def __signature__(self) -> inspect.Signature:
        return python_signature(self._overloads[0].parameters)

    def __repr__(self) -> str:
        return "\n".join(map(str, self._overloads))

    def _bound(self, arguments: tuple[object, ...], named: dict[str, object]) -> Call:
        return self._bind(arguments, named).call

    def _copied(self, arguments: tuple[object, ...], named: dict[str, object]) -> Call:
        self._rehearse(arguments, named)
        return super()._copied(arguments, named)

    def _rehearse(self, arguments: Sequence[object], named: Mapping[str, object]) -> None:
        """A tool would not see a failed TORCH_CHECK, and would report on an empty call."""
        with suppress(CallError):  # The tool has more to say of a fault.
            self._extension.apart(self._bind(arguments, named), is_rehearsal=True)

    def _bind(self, arguments: Sequence[object], named: Mapping[str, object]) -> Bound:
        for converts in (False, True) if len(self._overloads) > 1 else (True,):
            refusals = []
            for overload in self._overloads:
                loan = Loan()
                try:
                    values = _packed(overload, arguments, named, loan, converts=converts)
                except TypeError as error:
                    refusals.append(f"{error}\n  {overload}")
                    continue
                facts = overload.name, overload.number, loan, values
                return self._extension.bound(*facts, is_for_host=self._is_for_host)
        raise ArgumentTypeError("\n".join(refusals))


def bound(
    function: TensorFunction, arguments: Sequence[object], named: Mapping[str, object]
) -> tuple[Extension, Bound]:
    return function._extension, function._bind(arguments, named)


def parameter_names(function: TensorFunction) -> list[str]:
    return list(function._overloads[0].parameters)


def overloads_of(extension: Extension) -> dict[str, list[Overload]]:
    found: dict[str, list[Overload]] = {}
    for kind, name, *rest in extension.definitions:
        if kind == "function":
            found.setdefault(name, []).append(Overload.of(extension, name, *rest))
    return found


def _packed(
    overload: Overload,
    arguments: Sequence[object],
    named: Mapping[str, object],
    loan: Loan,
    *,
    converts: bool,
) -> bytes:
    names = list(overload.parameters)
    if len(arguments) > len(names):
        raise TypeError(f"It takes {len(names)} arguments, not {len(arguments)}.")
    if unknown := [each for each in named if each not in names[len(arguments) :]]:
        raise TypeError(f"It has no parameter `{unknown[0]}`, or that is given twice.")
    given = {**overload.defaults, **dict(zip(names, arguments, strict=False)), **named}
    parts = []
    for name, kind in overload.parameters.items():
        if name not in given:
            raise TypeError(f"This call lacks `{name}`.")
        try:
            parts.append(packed(given[name], kind, partial(loan.add, name), converts=converts))
        except (TypeError, ValueError, RuntimeError, OverflowError) as error:
            raise TypeError(f"`{name}` {error}") from None
    return b"".join(parts)
