"""Runs the real nvcc, with what a `%%cuda` cell would add."""

import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import process
from nvcc_plugin.build.dependencies import escaped_for_make
from nvcc_plugin.build.explanation import slip_behind
from nvcc_plugin.build.flags import Flags, flag_for_each, path_flag
from nvcc_plugin.build.hints import hints_for
from nvcc_plugin.cli.defaults import default_options
from nvcc_plugin.cli.stand_ins.build_info import BuildStep
from nvcc_plugin.cli.stand_ins.info_objects import for_a_program
from nvcc_plugin.cli.stand_ins.nvcc_line import NvccLine
from nvcc_plugin.cli.stand_ins.outputs import write_output
from nvcc_plugin.cli.terminal import Terminal, as_a_shell_reports
from nvcc_plugin.targets.building import request_for
from nvcc_plugin.targets.gpu.compiling import Build
from nvcc_plugin.targets.gpu.launch_guard import build_guard, unguarded_notice
from nvcc_plugin.targets.gpu.shell_safety import (
    Scratch,
    refuse_commands,
    scratch_in,
    survives_quotes,
)
from nvcc_plugin.targets.gpu.target import GpuTarget
from nvcc_plugin.targets.gpu.unit_compile import asks_for_relocatable_code
from nvcc_plugin.targets.protocol import PUBLIC_INCLUDE_DIR, Target

_NAME_INPUTS = ("", "-I", "-L", "-isystem", "-include")
_NAMED_AFTER_SOURCES = ("compile", "translate")


def build(line: NvccLine, target: Target, terminal: Terminal) -> int:
    assert isinstance(target, GpuTarget)
    refuse_commands(line.flags.without(*_NAME_INPUTS).words)
    request = request_for(line.sources, line.flags)._replace(plain=default_options().plain)
    prepared = target.prepare_as_typed(request)
    with scratch_in(Path(tempfile.gettempdir()), line.sources.folder) as scratch:
        sources = {scratch.plain_source(each): each for each in line.sources.files}
        call = _NvccCall(line, prepared, scratch, sources)
        done, notices = call.run()
        if not done.returncode:
            call.deliver()
        sys.stdout.write(done.stdout)
        sys.stderr.write(scratch.restore(done.stderr))
        log = scratch.restore(done.output)
    if done.returncode:
        slip = slip_behind(log, request.project)
        for hint in [f"{slip.place}: {slip.message}."] if slip else hints_for(log, request.project):
            terminal.warn(f"Hint: {hint}")
    for notice in () if done.returncode else (*prepared.notices, *notices):
        terminal.say(f"nvcc: {notice}")
    return as_a_shell_reports(done.returncode)


class _NvccCall(NamedTuple):
    line: NvccLine
    prepared: Build
    scratch: Scratch
    sources: dict[str, Path]
    """By the names that nvcc gets, which are safe in its shell."""

    def run(self) -> tuple[process.Completed, list[str]]:
        """A guard that cannot be built or linked is left out, with a notice."""
        compiler, flags = self.prepared.compiler, self.line.flags
        if compiler.is_plain or self.line.phase != "link" or flags.last("-cudart") == "none":
            return self._nvcc(), []
        step = BuildStep("link", "gpu", str(self.line.sources.folder), [])
        if not (guard := build_guard(compiler)):
            return self._nvcc(), [unguarded_notice("built")]
        objects = (guard.object_file, for_a_program([step], compiler.host).path)
        # As files, -x would have them compiled.
        guarding = [*(f'"{self.scratch.plain(each)}"' for each in objects), guard.linker_options]
        done = self._nvcc([word for each in guarding for word in ("-Xlinker", each)])
        if done.returncode and "ld returned" in done.output:
            unguarded = self._nvcc()
            if not unguarded.returncode:
                return unguarded, [unguarded_notice("linked")]
        return done, []

    def deliver(self) -> None:
        """Gives the user's own names to what was made under others."""
        stems = {Path(name).stem: source.stem for name, source in self.sources.items()}
        names = {
            made: self.line.output(stems.get(made.stem, made.stem) + made.suffix)
            for made in self._outputs.glob("*")
        }
        is_program = self.line.phase in ("link", "shared")
        for made, path in names.items():
            if made.suffix == ".d":
                write_output(path.with_suffix(".d"), self._restored_rule(made, names))
            else:
                write_output(path, made.read_bytes(), is_program=is_program)
        if self.line.flags.has("-MD", "-MMD"):
            outputs = (self.line.output(each.name) for each in self.line.sources.files)
            named = self.line.flags.last("-MF")
            rules = {Path(named)} if named else {each.with_suffix(".d") for each in outputs}
            for rule in filter(Path.is_file, rules):
                write_output(rule, self._restored_rule(rule, names))

    @property
    def _outputs(self) -> Path:
        return self.scratch.path / "outputs"

    @property
    def _has_stubs(self) -> bool:
        return any(name != str(source) for name, source in self.sources.items())

    def _restored_rule(self, rule: Path, names: Mapping[Path, Path]) -> bytes:
        """A rule for make must not name our own files, which are about to go."""
        text = self.scratch.restore(os.fsdecode(rule.read_bytes()), escaped_for_make)
        for stub in (name for name, source in self.sources.items() if name != str(source)):
            text = text.replace(stub, "")
        for made, path in names.items():
            text = text.replace(f"{made} :", f"{escaped_for_make(str(path))} :")
        return os.fsencode(text)

    def _nvcc(self, more: Sequence[str] = ()) -> process.Completed:
        flags = self._with_safe_outputs(self._flags).plus(*more)

        def run(flags: Flags) -> process.Completed:
            command = self.prepared.compiler.command(flags, (), self.scratch, self.sources)
            return process.capture(command)

        done = run(flags)
        # An object that did compile may be meant for g++, which cannot link relocatable code.
        may_change = (done.returncode or self.line.phase == "link") and not flags.has("-rdc", "-dc")
        if may_change and asks_for_relocatable_code(done.output):
            return done if self.prepared.compiler.is_plain else run(flags.plus("-rdc=true"))
        return done

    @property
    def _flags(self) -> Flags:
        flags = self.prepared.flags.without("-run", "-run-args")
        if "notebook.h" in self.prepared.project.included_names:
            flags = flags.plus(*path_flag("-I", PUBLIC_INCLUDE_DIR))
        if not any(source.suffix == ".c" for source in self.line.sources.files):
            flags = flags.plus(*flag_for_each("-include", self.prepared.forced_headers))
        if self.line.phase in ("link", "shared"):
            flags = flags.plus(*self.prepared.compiler.runtime_flags)
        return flags

    def _with_safe_outputs(self, flags: Flags) -> Flags:
        named = flags.last("-o")
        if named and not survives_quotes(Path(named)):
            self._outputs.mkdir(exist_ok=True)
            return flags.without("-o").plus("-o", str(self._outputs / "output"))
        if not named and self._has_stubs and self.line.phase in _NAMED_AFTER_SOURCES:
            self._outputs.mkdir(exist_ok=True)
            return flags.without("-odir").plus("-odir", str(self._outputs))
        return flags
