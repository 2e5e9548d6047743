"""The stand-ins for compute-sanitizer, cuda-memcheck and ncu.

On the CPU each needs the program built in a way of its own, which its build info makes possible.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nvcc_plugin import display, process
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.cache import eviction
from nvcc_plugin.cli.stand_ins.attached import attached_runner, tell, verdict_on
from nvcc_plugin.cli.stand_ins.build_info import BuildStep
from nvcc_plugin.cli.stand_ins.info_objects import for_a_program
from nvcc_plugin.cli.stand_ins.nvcc_for_cpu import link
from nvcc_plugin.cli.stand_ins.real_tools import answer, hand_over
from nvcc_plugin.cli.stand_ins.tool_line import ToolLine
from nvcc_plugin.cli.terminal import Terminal, as_a_shell_reports
from nvcc_plugin.errors import UsageError
from nvcc_plugin.inspection import ncu, tools
from nvcc_plugin.inspection.sanitizer import CHECKS
from nvcc_plugin.options import Purpose
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.targets import building
from nvcc_plugin.targets.placement import cpu_target
from nvcc_plugin.targets.protocol import BuildRequest, Object
from nvcc_plugin.toolchain.host import find_host_compiler

# Every check runs on the CPU, whichever --tool names.
_SANITIZERS_OPTIONS = ("--tool", "--error-exitcode", "--leak-check")


def main(tool: str, words: Sequence[str], terminal: Terminal) -> int:
    line = ToolLine.read(tool, words)
    real = "ncu" if tool == "ncu" else "compute-sanitizer"
    if line.is_a_question:
        return answer(real, words, terminal)
    if line.is_for_a_gpu and tool == "ncu":
        path, *options = ncu.command_with(words[: len(words) - len(line.command)])
        return hand_over(real, path, [*options, *line.command])
    if line.is_for_a_gpu:
        return hand_over(real, tools.require(real), words)
    program, steps = line.program, line.build_steps
    if not steps:
        raise UsageError(
            f"with no GPU it can check only a program that the nvcc stand-in has built, and "
            f"{line.command[0]} is not one. Build it with nvcc, and name the program itself."
        )
    purpose: Purpose = "profile" if tool == "ncu" else "sanitize"
    line.note_ignored(() if tool == "ncu" else _SANITIZERS_OPTIONS, "on the CPU", terminal)
    if tool != "ncu" and (line.value("--tool") or "memcheck") not in CHECKS:
        raise UsageError(f"--tool takes one of {', '.join(CHECKS)}.")
    error_status = _error_status(line)
    with eviction.in_use():
        binary = _built_again(program, steps, purpose)
        with attached_runner(binary, line.command, steps) as runner:
            wanted = replace(runner.options, leak_check=line.value("--leak-check") == "full")
            runner = replace(runner, options=wanted)
            target = cpu_target()
            inspected = target.profile(runner) if tool == "ncu" else target.sanitize(runner)
        (run,) = inspected.runs
        verdict = verdict_on(run, binary, steps)
    tell(verdict, terminal)
    if inspected.profile and not verdict.failures:
        line.report(display.profile_report(inspected.profile).text, terminal)
    elif verdict.findings or not verdict.failures:
        line.report(display.findings_text(verdict.findings), terminal)
    return (error_status if verdict.has_failed else 0) or as_a_shell_reports(run.returncode)


def _error_status(line: ToolLine) -> int:
    try:
        return int(line.value("--error-exitcode") or 0)
    except ValueError:
        raise UsageError("--error-exitcode takes a number.") from None


def _built_again(program: Path, steps: Sequence[BuildStep], purpose: Purpose) -> Path:
    if changed := [name for step in steps for name in step.changed_files]:
        raise UsageError(
            f"on the CPU it builds {program.name} again, with checks, but "
            f"{changed[0]} has changed or gone since then. Build the program again first."
        )

    def request_of(step: BuildStep) -> BuildRequest:
        sources = Sources(Path(step.folder), (Path(step.source),) if step.source else ())
        return building.request_for(sources, Flags.parse(step.flags))._replace(purpose=purpose)

    def compile_again(step: BuildStep) -> Object:
        request = request_of(step)
        with building.explained(request.project):
            return cpu_target().compile(request)[0]

    objects = process.parallel(compile_again, [each for each in steps if each.step == "compile"])
    linking = next((request_of(each) for each in steps if each.step == "link"), None)
    if not linking:
        raise UsageError(f"{program.name} is an object or a library. Link it into a program first.")
    info = for_a_program([], find_host_compiler(linking.flags.last("-ccbin")))
    return link(cpu_target(), [*objects, info], linking)[0]
