"""A module's images on the GPUs. Each has its own variables, so they move to the one that runs."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from nvcc_plugin.console import Console
from nvcc_plugin.kernels.gpu import driver, memory
from nvcc_plugin.kernels.gpu.building import build_loadable
from nvcc_plugin.kernels.gpu.code import Cubin, Library, load
from nvcc_plugin.kernels.images import Image, Recipe


class _OnOneGpu(NamedTuple):
    gpu: int
    code: Cubin | Library
    initial: Mapping[int, bytearray]
    """Its variables, as it was loaded."""


class GpuImages:
    def __init__(self, recipe: Recipe, first: Image) -> None:
        self._recipe, self._first = recipe, first
        self._loaded: dict[tuple[Image, int, bool], _OnOneGpu] = {}
        self._holder: _OnOneGpu | None = None
        self._changed: set[int] = set()

    def ready(self, image: Image, gpu: int, *, whole: bool) -> Cubin | Library:
        """`whole` asks for the host's functions too."""
        loaded = self._load(image, gpu, whole=whole)
        if self._holder is not loaded:
            for number, value in self.changed().items():
                with driver.on(gpu):
                    memory.write(loaded.code.variable(number), value)
            self._holder = loaded
        return loaded.code

    def changed(self) -> Mapping[int, bytes]:
        if not self._holder:
            return {}
        values = {number: self.read(number) for number in self._first.variables}
        self._changed |= {n for n, value in values.items() if value != self._holder.initial[n]}
        return {number: values[number] for number in self._changed}

    def read(self, number: int) -> bytes:
        gpu, code, initial = self._current()
        with driver.on(gpu):
            driver.call("cuCtxSynchronize")
            return bytes(memory.read(code.variable(number), len(initial[number])))

    def write(self, number: int, value: bytes) -> None:
        gpu, code, _ = self._current()
        with driver.on(gpu):
            driver.call("cuCtxSynchronize")
            memory.write(code.variable(number), value)

    def unload(self) -> None:
        while self._loaded:
            gpu, code, _ = self._loaded.popitem()[1]
            with suppress(driver.DriverError), driver.on(gpu):
                code.unload()

    def _current(self) -> _OnOneGpu:
        self._holder = self._holder or self._load(self._first, driver.current_gpu(), whole=False)
        return self._holder

    def _load(self, image: Image, gpu: int, *, whole: bool) -> _OnOneGpu:
        if (image, gpu, whole) not in self._loaded:
            path = image.first_built
            if gpu or whole or not path.exists():
                path = build_loadable(self._recipe, image.entries, Console(), gpu, whole=whole)
            with driver.on(gpu):
                code = load(path, image.entries)
                variables = self._first.variables.items()
                initial = {n: memory.read(code.variable(n), each.size) for n, each in variables}
            self._loaded[image, gpu, whole] = _OnOneGpu(gpu, code, initial)
        return self._loaded[image, gpu, whole]
