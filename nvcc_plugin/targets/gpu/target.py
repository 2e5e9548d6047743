"""Builds programs with nvcc, and looks into them with NVIDIA's tools."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from nvcc_plugin import process
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.console import Console
from nvcc_plugin.diagnosis.subject import Platform
from nvcc_plugin.errors import UsageError
from nvcc_plugin.inspection import tools
from nvcc_plugin.inspection.inspected import Inspected
from nvcc_plugin.options import RunOptions
from nvcc_plugin.program.runner import Runner
from nvcc_plugin.targets.gpu.compatibility import Compatibility, compatibility_for
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.compiling import Build, breaks_line_tables, compile_all
from nvcc_plugin.targets.gpu.launch_guard import build_guard, find_guard, unguarded
from nvcc_plugin.targets.gpu.libraries import with_libraries
from nvcc_plugin.targets.gpu.linker import link
from nvcc_plugin.targets.gpu.plain import build_plainly
from nvcc_plugin.targets.gpu.shell_safety import check_flags
from nvcc_plugin.targets.protocol import BuildRequest, Built, Object, Program, Target
from nvcc_plugin.toolchain import architecture
from nvcc_plugin.toolchain.gpus import Gpu, Machine
from nvcc_plugin.toolchain.host import find_host_compiler
from nvcc_plugin.toolchain.nvcc import Nvcc
from nvcc_plugin.vocabulary import terms, worded

_TOO_OLD = (
    "nvcc $version is older than nvcc-plugin's launch guard needs, so it builds as under $plain, "
    "and a launch that fails goes unreported. Install CUDA 12 or later."
)


@dataclass(frozen=True)
class GpuTarget(Target):
    nvcc: Nvcc
    machine: Machine | None
    """None where it was not probed."""

    name = "gpu"

    @property
    def gpus(self) -> tuple[Gpu, ...]:
        return self.machine.gpus if self.machine else ()

    @property
    def platform(self) -> Platform:
        return Platform(False, self.machine, self.nvcc)

    def for_gpu(self, number: int) -> GpuTarget:
        machine = self.machine and self.machine._replace(gpus=self.gpus[number : number + 1])
        return replace(self, machine=machine)

    def check_ready(self, request: BuildRequest, options: RunOptions, console: Console) -> None:
        if options.profile:
            tools.require(options.profiler)
        if options.sanitize:
            tools.require("compute-sanitizer")

    def build(self, request: BuildRequest, *, links: bool = True) -> Built:
        if not links:
            return super().build(request, links=False)
        build = self.prepare(request)
        if build.compiler.is_plain:
            return Built.of((), build_plainly(build))
        compile_sources = partial(compile_all, build, build.project.sources, "-c")
        if guard := find_guard(build.compiler):
            objects = compile_sources()
        else:
            objects, guard = process.side_by_side(
                compile_sources, partial(build_guard, build.compiler)
            )
        program = link(build.compiler, build.project.folder, objects, build.flags, guard)
        return Built.of(objects, program if guard else unguarded(program, "built"))

    def compile(self, request: BuildRequest) -> list[Object]:
        return compile_all(self.prepare(request), request.project.sources, "-c")

    def link(self, objects: Sequence[Object], request: BuildRequest) -> Program:
        """It has no launch guard: only `build` adds one."""
        compiler, flags = self.command_line(request)
        return link(compiler, request.project.folder, objects, flags)

    def sanitize(self, runner: Runner) -> Inspected:
        from nvcc_plugin.inspection import sanitizer

        return sanitizer.check(runner)

    def profile(self, runner: Runner) -> Inspected:
        from nvcc_plugin.inspection import ncu, nsys

        profiler = nsys if runner.options.profiler == "nsys" else ncu
        inspected: Inspected = profiler.profile(runner, runner.options.profiler_args)
        return inspected

    def device_code(self, request: BuildRequest, phase: Sequence[str]) -> list[Object]:
        """What `phase`, such as `-ptx`, makes of each .cu file for the first GPU."""
        build = self.for_gpu(0).prepare(request)
        sources = [each for each in build.project.sources if each.suffix.lower() == ".cu"]
        if not sources:
            raise UsageError(f"{terms().show} needs a .cu file: others have no device code.")
        return compile_all(build, sources, *phase)

    def prepare(self, request: BuildRequest) -> Build:
        """All that compiling needs."""
        check_flags(request.flags)
        return self.prepare_as_typed(request)

    def prepare_as_typed(self, request: BuildRequest) -> Build:
        """For flags that were written for nvcc's own shell, such as `-rpath=\\$ORIGIN`."""
        compiler, flags = self.command_line(request)
        is_plain = compiler.is_plain
        old_code = Compatibility() if is_plain else compatibility_for(request.project, self.nvcc)
        notices = old_code.notices
        if self.nvcc.is_too_old and not request.plain:
            notices += (worded(_TOO_OLD, version=self.nvcc.version),)
        if flags.has("-lineinfo") and breaks_line_tables(request.project):
            notices += ("source lines are left out, as the folder's name has a double quote.",)
        return Build(compiler, request.project, flags, old_code.headers, notices)

    def command_line(self, request: BuildRequest) -> tuple[Compiler, Flags]:
        """All that linking needs. It adds to the flags what the GPUs and the code call for."""
        flags, is_plain = request.flags, request.plain or self.nvcc.is_too_old
        architecture.check_supported(flags.only(*architecture.ARCHITECTURE_FLAGS).words, self.nvcc)
        if not flags.has(*architecture.ARCHITECTURE_FLAGS):
            codes = architecture.choose_codes(self.gpus, self.nvcc)
            flags = flags.plus(*architecture.architecture_flags(codes))
        flags = _with_own_features(flags)
        if request.purpose != "run" and not flags.has("-G", "-lineinfo"):
            flags = flags.plus("-lineinfo")
        if request.purpose == "sanitize":
            flags = flags.plus("-g")  # For the line of a copy.
        elif not (is_plain or flags.has("-g", "-G")):
            flags = flags.plus("-Xcompiler", "-g1")  # For the line of a crash.
        host = find_host_compiler(flags.last("-ccbin") or self.nvcc.host_compiler)
        compiler = Compiler(self.nvcc, host, request.force, is_plain)
        flags = flags if is_plain else flags.plus("-Wno-deprecated-gpu-targets")
        return compiler, with_libraries(flags, request.project, compiler)


def _with_own_features(flags: Flags) -> Flags:
    """Under -arch=sm_90a nvcc also builds plain compute_90, which lacks what the `a` is for."""
    code = flags.last("-arch") or ""
    if flags.has("-code") or not re.fullmatch(r"(sm|compute)_\d+[af]", code):
        return flags
    return flags.without("-arch").plus(architecture.gencode_flag(code))
