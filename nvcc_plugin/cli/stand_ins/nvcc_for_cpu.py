"""Makes the files that nvcc would, for the CPU target."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.build.dependencies import depfile_text, link_inputs, users_files
from nvcc_plugin.build.flags import FILE, Flags
from nvcc_plugin.cli.defaults import default_options
from nvcc_plugin.cli.stand_ins import cmake, cpu_flags, info_objects
from nvcc_plugin.cli.stand_ins.build_info import BuildStep, digests_of, read_build_info
from nvcc_plugin.cli.stand_ins.nvcc_line import NvccLine
from nvcc_plugin.cli.stand_ins.outputs import made_by_a_tool, write_output
from nvcc_plugin.cli.stand_ins.tool_line import note_no_effect
from nvcc_plugin.cli.terminal import Terminal
from nvcc_plugin.errors import BuildError, CompilerError, NeedsGpuError, UsageError
from nvcc_plugin.targets import building
from nvcc_plugin.targets.protocol import BuildRequest, Object, Target
from nvcc_plugin.toolchain.gpus import how_to_get_a_gpu
from nvcc_plugin.toolchain.host import HostCompiler, find_host_compiler

_FILLS_A_STRUCT = re.compile(
    rb"\0(cudaGetDeviceProperties|cuda(?:Func|Pointer)GetAttributes|cudaChooseDevice)(?:_v2)?\0"
)


def build(line: NvccLine, target: Target, terminal: Terminal) -> int:
    if line.phase == "shared":
        raise NeedsGpuError(
            "-shared needs a GPU: the CPU target builds programs, objects and static libraries."
        )
    if line.phase == "compile" and line.flags.has("-o") and len(line.sources.files) > 1:
        raise UsageError("-o names one object, and there are several sources to compile.")
    if not target.platform.nvcc:
        cpu_flags.refuse_unknown(line.flags)
    request = building.request_for(line.sources, cpu_flags.for_the_build(line.flags))
    request = request._replace(plain=default_options().plain)
    if line.flags.has("-v"):
        terminal.say(cmake.verbose_lines())
    objects: Sequence[Object] = ()
    if line.sources.files:
        objects = building.build(target, request, terminal, links=False).objects
    ignored = cpu_flags.without_effect(line.flags, is_checked=bool(target.platform.nvcc))
    note_no_effect("nvcc", ignored, "on a build for the CPU", terminal)
    writer = _Writer(line, request, objects, find_host_compiler(request.flags.last("-ccbin")))
    if line.phase == "compile":
        made = writer.write_objects()
    elif line.phase == "link":
        made = writer.write_program(target, terminal)
    else:
        made = writer.write_archive() if line.phase == "archive" else writer.write_device_link()
    names = ", ".join(map(str, made))
    cause = "No NVIDIA GPU was found" if target.is_fallback else "The target is cpu"
    cure = how_to_get_a_gpu() if target.is_fallback else ""
    terminal.say(f"nvcc: {cause}, so nvcc-plugin built {names} for the CPU. {cure}".rstrip())
    return 0


def link(target: Target, objects: Sequence[Object], request: BuildRequest) -> tuple[Path, str]:
    """The program and the linker's warnings."""
    with building.explained(request.project):
        try:
            program = target.link(objects, request)
        except CompilerError as error:
            raise CompilerError(info_objects.without_our_warning(str(error))) from None
    return program.binary, info_objects.without_our_warning(program.log)


class _Writer(NamedTuple):
    line: NvccLine
    request: BuildRequest
    objects: Sequence[Object]
    compiler: HostCompiler

    def write_objects(self) -> list[Path]:
        if not self.objects:
            raise UsageError("there is no source file to compile.")
        outputs = [self._output(f"{each.source.stem}.o") for each in self.objects]
        for each, output in zip(self.objects, outputs, strict=True):
            self._write_object(each, output)
            self._write_dependencies([each], output)
        return outputs

    def write_device_link(self) -> list[Path]:
        """Device code is ordinary code here, so the host's linker does this step's work later."""
        output = self._output("a_dlink.o")
        step = BuildStep("device link", "cpu", str(self.request.project.folder), [])
        write_output(output, info_objects.for_an_object([step], self.compiler).path.read_bytes())
        return [output]

    def write_archive(self) -> list[Path]:
        output = self._output("a.a")
        with tempfile.TemporaryDirectory() as folder, made_by_a_tool(output) as archive:
            members = [Path(folder, f"{n}-{o.source.stem}.o") for n, o in enumerate(self.objects)]
            for each, member in zip(self.objects, members, strict=True):
                self._write_object(each, member)
            archiver = shutil.which(f"{self.compiler.machine}-ar") or "ar"
            given = self.request.flags.values(FILE)
            info_objects.run_host_tool(archiver, "qcs", archive, *members, *given)
        return [output]

    def write_program(self, target: Target, terminal: Terminal) -> list[Path]:
        output, flags = self._output("a.out"), self.request.flags
        given = {name: read_build_info(Path(name)) for name in flags.values(FILE)}
        for name in (name for name, steps in given.items() if not steps):
            _refuse_if_built_for_a_gpu(name)
        # A build with checks compiles our objects anew, and takes the rest as they are.
        ours = [name for name, steps in given.items() if steps and not name.endswith(".a")]
        rest = Flags(tuple(f for f in flags.items if f.name != FILE or f.value not in ours))
        steps = [self._step(each) for each in self.objects]
        folder = self.request.project.folder
        linked = [
            name for name in link_inputs(folder, rest, ()).files if name.endswith((".o", ".a"))
        ]
        steps.append(
            BuildStep("link", "cpu", str(folder), rest.words, "", digests_of(linked, folder))
        )
        own_files = [*given, *(name for name in linked if read_build_info(folder / name))]
        every = [*(each.path for each in self.objects), *(folder / name for name in own_files)]
        info = info_objects.for_a_program(steps, self.compiler, every)
        binary, log = link(target, [*self.objects, info], self.request)
        building.show_warnings(log, self.request, terminal)
        write_output(output, binary.read_bytes(), is_program=True)
        self._write_dependencies(self.objects, output)
        return [output]

    def _output(self, default: str) -> Path:
        output = self.line.output(default)
        inputs = [*self.request.project.files, *map(Path, self.request.flags.values(FILE))]
        if output.exists() and any(output.samefile(each) for each in inputs):
            raise UsageError(f"-o {output} would overwrite one of the files to build.")
        return output

    def _users_files(self, compiled: Object) -> list[str]:
        folder = self.request.project.folder
        return users_files(compiled.files_read, folder, self.compiler.include_dirs)

    def _step(self, compiled: Object) -> BuildStep:
        folder, flags = self.request.project.folder, self.request.flags.words
        digests = digests_of(self._users_files(compiled), folder)
        return BuildStep("compile", "cpu", str(folder), flags, str(compiled.source), digests)

    def _write_object(self, compiled: Object, output: Path) -> None:
        info = info_objects.for_an_object([self._step(compiled)], self.compiler)
        with made_by_a_tool(output) as scratch:
            parts = (compiled.path, info.path)
            info_objects.run_host_tool(self.compiler.path, "-r", "-nostdlib", *parts, "-o", scratch)

    def _write_dependencies(self, objects: Sequence[Object], output: Path) -> None:
        flags = self.line.flags
        if flags.has("-MD", "-MMD"):
            files = [name for each in objects for name in self._users_files(each)]
            target = flags.last("-MT") or str(output)
            text = depfile_text(target, files, with_empty_rules=flags.has("-MP"))
            write_output(Path(flags.last("-MF") or output.with_suffix(".d")), text)


def _refuse_if_built_for_a_gpu(name: str) -> None:
    data = Path(name).read_bytes()
    if b"__cudaRegisterFatBinary" in data or b"__cudaRegisterLinkedBinary" in data:
        raise BuildError(
            f"{name} holds code for a GPU, which cannot be linked into a program for the CPU. "
            "Build it again here, as after `make clean`."
        )
    if call := _FILLS_A_STRUCT.search(data):
        raise BuildError(
            f"{name} calls {call[1].decode()}, and may have been compiled with NVIDIA's headers, "
            "whose structs differ from the CPU target's. Compile it with nvcc in place of g++."
        )
