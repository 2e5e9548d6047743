"""A kernel with its grid and block, or a host function: something that can be called."""

import inspect
import keyword
import statistics
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NoReturn

from nvcc_plugin.kernels.arguments import scalars
from nvcc_plugin.kernels.arguments.arrays import tell_autograd
from nvcc_plugin.kernels.calls import Call, Shape
from nvcc_plugin.kernels.child import replay
from nvcc_plugin.kernels.failures import ArgumentTypeError
from nvcc_plugin.kernels.images import BuiltFunction
from nvcc_plugin.kernels.loaded import Loaded
from nvcc_plugin.kernels.overloads import bind_one_of
from nvcc_plugin.kernels.shown import Findings, LaunchProfile, LaunchTime, LaunchTrace
from nvcc_plugin.options import RunOptions
from nvcc_plugin.results.profile import Profile
from nvcc_plugin.results.trace import Trace
from nvcc_plugin.vocabulary import speaking


class Measurable(ABC):
    """Its methods take the arguments of a call, and work on copies."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded

    def time(self, /, *arguments: object, **named: object) -> LaunchTime:
        """Times it after a warm-up. Each run starts from the arrays as they were given."""
        return time_of(self._loaded, self._copied(arguments, named))

    def profile(self, /, *arguments: object, **named: object) -> Profile:
        """Nsight Compute's profile on a GPU, and the access profile on the CPU target."""
        result = replay.run(self._loaded, self._copied(arguments, named), RunOptions(profile=True))
        assert result.profile
        return LaunchProfile.of(result.profile)

    def trace(self, /, *arguments: object, **named: object) -> Trace:
        """Which thread touches which element. This always runs on the CPU target."""
        result = replay.run(self._loaded, self._copied(arguments, named), RunOptions(trace=True))
        assert result.trace
        return LaunchTrace.of(result.trace)

    def sanitize(self, /, *arguments: object, **named: object) -> Findings:
        """Checks memory use and races, in a child process."""
        result = replay.run(self._loaded, self._copied(arguments, named), RunOptions(sanitize=True))
        return Findings(result.findings)

    def _copied(self, arguments: tuple[object, ...], named: dict[str, object]) -> Call:
        return copy_of(self._loaded, self._bound(arguments, named))

    @abstractmethod
    def _bound(self, arguments: tuple[object, ...], named: dict[str, object]) -> Call: ...


class Launch(Measurable):
    """Call it with the function's arguments. Its methods take the same, and work on copies."""

    def __init__(self, loaded: Loaded, overloads: list[BuiltFunction], shape: Shape | None) -> None:
        super().__init__(loaded)
        self._overloads, self._shape = overloads, shape

    def __call__(self, /, *arguments: object, **named: object) -> Any:
        """Runs it, and writes its outputs in place. A host function's result is returned."""
        loaded, call = self._loaded, self._bound(arguments, named)
        with loaded.lock, speaking(loaded.vocabulary):
            result = loaded.backend.call(call, wait=loaded.waits)
        tell_autograd(each.array.owner for each in call.pointers if each.is_written)
        return scalars.from_bytes(result, call.function.result) if result else None

    def __getitem__(self, _configuration: object) -> NoReturn:
        what = "This launch has its grid already" if self._shape else "A host function has no grid"
        raise ArgumentTypeError(f"{what}. Call it with its arguments alone.")

    @property
    def __signature__(self) -> inspect.Signature:
        return python_signature(self._overloads[0].parameter_names)

    def __repr__(self) -> str:
        shape = self._shape
        configuration = f" on a grid of {shape.grid} blocks of {shape.block}" if shape else ""
        return "\n".join(f"{each}{configuration}" for each in self._overloads)

    def _bound(self, arguments: tuple[object, ...], named: dict[str, object]) -> Call:
        call = bind_one_of(self._overloads, self._shape, arguments, named)
        return call._replace(timeout=self._loaded.timeout)


def bound(
    launch: Launch, arguments: tuple[object, ...], named: dict[str, object]
) -> tuple[Loaded, Call]:
    return launch._loaded, launch._bound(arguments, named)


def copy_of(loaded: Loaded, call: Call) -> Call:
    with loaded.lock, speaking(loaded.vocabulary):
        return loaded.backend.copied(call)


def time_of(loaded: Loaded, call: Call) -> LaunchTime:
    with loaded.lock, speaking(loaded.vocabulary):
        seconds = loaded.backend.time(call)
    return LaunchTime(
        call.function.declared.name,
        loaded.recipe.target.name,
        statistics.median(seconds),
        min(seconds),
        max(seconds),
        statistics.stdev(seconds),
        len(seconds),
    )


def python_signature(parameter_names: Iterable[str]) -> inspect.Signature:
    """So that help and Tab show the parameters."""
    names = (each + "_" * keyword.iskeyword(each) for each in parameter_names)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Signature(
        [inspect.Parameter(each, kind) for each in names if each.isidentifier()]
    )
