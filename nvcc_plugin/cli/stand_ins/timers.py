"""The stand-ins for nvprof and nsys, which show the times that the program itself records."""

import os
import shlex
import signal
from collections.abc import Sequence

from nvcc_plugin.cli.stand_ins.attached import attached_runner, tell, verdict_on
from nvcc_plugin.cli.stand_ins.real_tools import answer, hand_over
from nvcc_plugin.cli.stand_ins.tool_line import ToolLine
from nvcc_plugin.cli.terminal import Terminal, as_a_shell_reports
from nvcc_plugin.display import activity
from nvcc_plugin.inspection import tools
from nvcc_plugin.phrases import counted
from nvcc_plugin.program import activity as recorded
from nvcc_plugin.program.events import timing_environment
from nvcc_plugin.program.runner import Run
from nvcc_plugin.results.activity import Total
from nvcc_plugin.toolchain.gpus import probe_machine
from nvcc_plugin.toolchain.search import find_tool

_FIRST_WITHOUT_NVPROF = 80
_TRACE = "--print-gpu-trace"
_UNIT = ("-u", "--normalized-time-unit")
_HONOURED = (_TRACE, *_UNIT, "--csv", "--print-gpu-summary", "--print-summary", "-s", "--stats")


def main(tool: str, words: Sequence[str], terminal: Terminal) -> int:
    if tool == "nvprof":
        line = ToolLine.read(tool, words)
        real = find_tool(tool)
        if real and line.is_for_a_gpu and (not line.build_steps or _nvprof_supports_the_gpus()):
            return hand_over(tool, real, words)
        return _time(line, terminal)
    subcommand, *rest = words or ["--help"]
    line = ToolLine.read(tool, rest)
    if subcommand not in ("profile", "nvprof") or line.is_a_question:
        return answer(tool, words, terminal)
    if line.is_for_a_gpu:
        return hand_over(tool, tools.require(tool), words)
    return _time(line, terminal)


def _nvprof_supports_the_gpus() -> bool:
    gpus = probe_machine().gpus
    return bool(gpus) and all(gpu.capability < _FIRST_WITHOUT_NVPROF for gpu in gpus)


def _time(line: ToolLine, terminal: Terminal) -> int:
    if line.is_a_question:
        terminal.say(f"usage: nvprof [{_TRACE}] [--csv] [-u UNIT] [--log-file FILE] PROGRAM...")
        terminal.say("This is nvcc-plugin's stand-in. It times each kernel and each kind of copy.")
        return 0
    program, steps = line.program, line.build_steps
    on_gpu = line.is_for_a_gpu
    line.note_ignored(_HONOURED, "in this stand-in" if on_gpu else "on the CPU", terminal)
    with attached_runner(program, line.command, steps) as runner:
        environment = timing_environment(
            "trace" if line.has(_TRACE) or line.tool == "nsys" else "transfers"
        )
        run = runner.run(environment=environment)
    tell(verdict_on(run, program, steps), terminal)
    if run.returncode == -signal.SIGPIPE:
        return as_a_shell_reports(run.returncode)
    device = "GPU" if on_gpu else "CPU"
    totals = recorded.totals(run.events)
    notes = list(activity.notes(totals, device))
    if run.returncode == -signal.SIGKILL:
        notes.append("The program was killed before it could tell all, so this is incomplete.")
    if not totals and not steps:
        text = (
            f"{line.tool}: nothing was timed. It sees only programs that the nvcc stand-in built."
        )
    elif line.tool == "nvprof":
        text = _nvprof_report(line, run, totals, device, notes)
    else:
        text = "\n".join([*notes, activity.nsys_statistics(totals, recorded.timeline(run.events))])
    line.report(text, terminal, on_stderr=line.tool == "nvprof")
    return as_a_shell_reports(run.returncode)


def _nvprof_report(
    line: ToolLine, run: Run, totals: Sequence[Total], device: str, notes: Sequence[str]
) -> str:
    """Its own lines begin with ==PID==, by which scripts leave them out. Three lead the table."""
    unit = unit if (unit := line.value(*_UNIT)) in activity.TIME_UNITS else None
    steps = recorded.timeline(run.events)
    if not totals:
        table = "No kernels were profiled."
    elif line.has(_TRACE):
        table = activity.nvprof_trace(steps, device, unit, as_csv=line.has("--csv"))
        if (unlisted := sum(len(total.seconds) for total in totals) - len(steps)) > 0:
            notes = [*notes, f"Not shown: {counted(unlisted, 'later row')}."]
    else:
        table = activity.nvprof_summary(totals, unit, as_csv=line.has("--csv"))
    heading = (
        " ".join(notes),
        f"Profiling application: {shlex.join(line.command)}",
        "Profiling result:",
    )
    return "".join(f"=={os.getpid()}== {each}\n" for each in heading) + table
