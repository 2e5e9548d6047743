"""Builds code for the notebook's own process to load: a cubin, or a shared library."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nvcc_plugin.targets.gpu import head_start
from nvcc_plugin.targets.gpu.compiling import compile_all
from nvcc_plugin.targets.gpu.target import GpuTarget
from nvcc_plugin.targets.gpu.unit import OUTPUT
from nvcc_plugin.targets.gpu.unit_compile import compile_unit, needs_relocatable_code
from nvcc_plugin.targets.protocol import Builder, BuildRequest, Object, Program

_DEVICE_CODE_ONLY = "-DNVCC_PLUGIN_DEVICE_CODE_ONLY"


class NeedsLinkingError(Exception):
    """No cubin will do: the device code must be linked, or the driver must compile its PTX."""


@dataclass(frozen=True)
class CubinBuilder(Builder):
    """One source's device code alone, which is the quickest that nvcc can build."""

    gpu: GpuTarget
    is_loaded: bool = False
    """Otherwise the cubin only shows that nvcc accepts the code."""

    def compile(self, request: BuildRequest) -> list[Object]:
        if len(request.project.sources) > 1:  # As an extension may have, only to be judged.
            projects = (request.project._replace(sources=(s,)) for s in request.project.sources)
            return [self.compile(request._replace(project=each))[0] for each in projects]
        request = request._replace(flags=request.flags.plus(_DEVICE_CODE_ONLY))
        build, (source,) = self.gpu.prepare(request), request.project.sources
        codes = [*build.flags.values("-arch"), *build.flags.values("-code")]
        is_one_cubin = len(codes) == 1 and self._can_run(codes[0])
        if is_one_cubin and not build.flags.has("-rdc", "-gencode", "-dlto"):
            head_start.note([unit := build.unit(source, "-cubin")])
            entry = compile_unit(unit)
            if not needs_relocatable_code(entry):
                path = entry.folder / OUTPUT
                return [Object(source, path, entry.digest, entry.log, build.notices)]
        if self.is_loaded:
            raise NeedsLinkingError
        # Registers cannot be counted before the device code is linked, and nvcc would warn of it.
        return compile_all(build._replace(flags=build.flags.without("-res-usage")), [source], "-c")

    def link(self, objects: Sequence[Object], request: BuildRequest) -> Program:
        return Program(objects[0].path)

    def _can_run(self, code: str) -> bool:
        """Machine code needs a GPU of its own major version, and no older."""
        if not (match := re.fullmatch(r"sm_(\d+)", code)):
            return False
        built = int(match[1])
        return all(built <= each.capability < built // 10 * 10 + 10 for each in self.gpu.gpus)


@dataclass(frozen=True)
class LibraryBuilder(Builder):
    """It has no launch guard, whose signal handlers do not belong in Python's process."""

    gpu: GpuTarget

    def compile(self, request: BuildRequest) -> list[Object]:
        build = self.gpu.prepare(request)
        # GCC would have every edit share the first one's statics in inline functions and templates.
        host = "-fPIC" if build.compiler.host.is_clang else "-fPIC,-fno-gnu-unique"
        return compile_all(build, request.project.sources, "-Xcompiler", host, "-c")

    def link(self, objects: Sequence[Object], request: BuildRequest) -> Program:
        # A function called `step` must be this library's, and not the C library's.
        shared = ("-shared", "-Xcompiler", "-fPIC", "-Xlinker", "-Bsymbolic,-z,defs")
        return self.gpu.link(objects, request._replace(flags=request.flags.plus(*shared)))
