"""A built module: what its Python objects share, and what is freed when the last of them goes."""

import os
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NoReturn

from nvcc_plugin.console import Console
from nvcc_plugin.errors import BuildError
from nvcc_plugin.kernels.backend import Backend
from nvcc_plugin.kernels.declarations import Declared
from nvcc_plugin.kernels.failures import vocabulary_for_calls, warn
from nvcc_plugin.kernels.images import BuildImage, BuiltFunction, Image, Recipe
from nvcc_plugin.program.events import UNCHECKED
from nvcc_plugin.running.task import task
from nvcc_plugin.source.tokens import tokenize
from nvcc_plugin.vocabulary import speaking

_every: "weakref.WeakSet[Loaded]" = weakref.WeakSet()


class Loaded:
    def __init__(self, recipe: Recipe, console: Console, *, no_checks: bool) -> None:
        self.recipe, self.vocabulary = recipe, vocabulary_for_calls()
        self.lock = threading.RLock()
        _every.add(self)
        self.waits = True
        self.timeout: float | None = None
        self.first = recipe.image(recipe.first_functions, self._build, console)
        self.functions: dict[str, list[BuiltFunction]] = {}
        for number, entry in enumerate(self.first.entries):
            if entry.kind != "variable":
                self.functions.setdefault(entry.name, []).append(self.first.function(number))
        self._instances: dict[tuple[str, ...], list[BuiltFunction]] = {}
        self._warned_of = _warning_lines(console.notices)
        self.environment = UNCHECKED if no_checks else {}
        self.backend = self._backend()
        weakref.finalize(self, self.backend.close)

    @property
    def is_on_cpu(self) -> bool:
        return self.recipe.target.platform.is_simulated

    @property
    def images(self) -> list[Image]:
        instances = (each for built in self._instances.values() for each in built)
        return [self.first, *(each.image for each in instances)]

    def instances(self, templates: Sequence[Declared], arguments: str) -> list[BuiltFunction]:
        """Those of the templates of one name that take these arguments."""
        words = (each.text for each in tokenize(arguments) if each.is_code)
        key = (templates[0].name, *words)
        with self.lock:
            if key not in self._instances:
                built, failures = [], []
                for template in templates:
                    try:
                        built.append(self._instance(template.instance(arguments)))
                    except BuildError as failure:
                        failures.append(failure)
                if not built:
                    raise failures[0]
                self._instances[key] = built
        return self._instances[key]

    def changed_variables(self) -> Mapping[int, bytes]:
        with self.lock, speaking(self.vocabulary):
            return self.backend.changed()

    @contextmanager
    def building(self) -> Iterator[Console]:
        console = Console()
        with task(console, self.vocabulary):
            yield console

    def _instance(self, declared: Declared) -> BuiltFunction:
        with self.building() as console:
            image = self.recipe.image((declared,), self._build, console)
        if not (lines := _warning_lines(console.notices)) <= self._warned_of:
            self._warned_of |= lines
            warn("\n".join(console.notices))
        return image.function(len(image.entries) - 1)

    def __reduce__(self) -> NoReturn:
        raise TypeError("Kernels cannot be copied or pickled. Load them where they are needed.")

    @property
    def _build(self) -> BuildImage:
        if self.is_on_cpu:
            return Recipe.server
        from nvcc_plugin.kernels.gpu.building import build_loadable

        return build_loadable

    def _backend(self) -> Backend:
        if self.is_on_cpu:
            from nvcc_plugin.kernels.cpu.backend import OnCpu

            return OnCpu(self.recipe, self.first, self.environment)
        from nvcc_plugin.kernels.gpu.backend import OnGpu

        return OnGpu(self.recipe, self.first)


def _renew_locks() -> None:
    """A thread that was in a call does not exist in a fork, and would never let go."""
    for each in _every:
        each.lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)


def _warning_lines(notices: Sequence[str]) -> set[str]:
    """Each instance compiles the whole source again, and so repeats its warnings."""
    return {line for each in notices for line in each.splitlines() if "warning" in line}
