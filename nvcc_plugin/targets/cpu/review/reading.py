"""One pass's text as the reviews read it, and what they say of it."""

from functools import cached_property
from typing import NamedTuple

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.functions import relaxed_space
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.prelude import Prelude
from nvcc_plugin.targets.cpu.review.call_graph import CallGraph, call_graph
from nvcc_plugin.targets.cpu.unit import Unit
from nvcc_plugin.targets.protocol import PUBLIC_INCLUDE_DIR


class Remark(NamedTuple):
    file: str
    line: int
    text: str
    is_error: bool = False

    @property
    def logged(self) -> str:
        return (
            f"{self.file}:{self.line}:1: {'error' if self.is_error else 'warning'}: {self.text}\n"
        )


class Reading:
    def __init__(self, unit: Unit, prelude: Prelude, text: str) -> None:
        self.unit, self._prelude = unit, prelude
        self._foreign = (unit.cache_root, str(PUBLIC_INCLUDE_DIR), *unit.toolchain_dirs)
        self.allows_constexpr = unit.settings.flags.has("-expt-relaxed-constexpr")
        self.code = Code(text)
        self.outline = Outline(self.code)
        self.on_device = [e for e in self.outline.device_functions if self.is_own(e.head.start)]
        self.on_host = [
            each
            for each in self.outline.functions
            if relaxed_space(self.code, each) == "host" and self.is_own(each.head.start)
        ]

    def is_own(self, index: int) -> bool:
        """Whether the user wrote this token."""
        file = self.code.location(index).file[1:-1]
        return file == str(self.unit.source) or not file.startswith(self._foreign)

    def remark(self, index: int, text: str, *, is_error: bool = False) -> Remark:
        file, line = self.code.location(index)
        return Remark(file[1:-1].replace('\\"', '"').replace("\\\\", "\\"), line, text, is_error)

    @cached_property
    def graph(self) -> CallGraph:
        """This runs the compiler."""
        return call_graph(self.unit, self._prelude, self.code, self.is_own)
