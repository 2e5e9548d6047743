"""The stand-ins for nvprof and nsys, which show the times that the program itself records."""

import signal
from collections.abc import Sequence

from nvcc_plugin.cli.stand_ins.real_tools import answer, hand_over
from nvcc_plugin.cli.stand_ins.tool_line import ToolLine
from nvcc_plugin.cli.stand_ins.watching import attached_runner, tell, verdict_on
from nvcc_plugin.cli.terminal import Terminal, as_a_shell_reports
from nvcc_plugin.display import activity
from nvcc_plugin.inspection import tools
from nvcc_plugin.program import activity as recorded
from nvcc_plugin.program.events import timing_environment
from nvcc_plugin.toolchain.gpus import probe_machine
from nvcc_plugin.toolchain.search import find_tool

_FIRST_WITHOUT_NVPROF = 80
_TRACE = "--print-gpu-trace"
_HONOURED = (_TRACE, "--print-gpu-summary", "--print-summary", "-s", "--stats")


def main(tool: str, words: Sequence[str], terminal: Terminal) -> int:
    if tool == "nvprof":
        line = ToolLine.read(tool, words)
        real = find_tool(tool)
        if real and line.is_for_a_gpu and (not line.marks or _nvprof_supports_the_gpus()):
            return hand_over(tool, real, words)
        return _time(line, terminal)
    subcommand, *rest = words or ["--help"]
    line = ToolLine.read(tool, rest)
    if subcommand not in ("profile", "nvprof") or line.is_a_question:
        return answer(tool, words, terminal)
    return (
        hand_over(tool, tools.require(tool), words) if line.is_for_a_gpu else _time(line, terminal)
    )


def _nvprof_supports_the_gpus() -> bool:
    gpus = probe_machine().gpus
    return bool(gpus) and all(gpu.capability < _FIRST_WITHOUT_NVPROF for gpu in gpus)


def _time(line: ToolLine, terminal: Terminal) -> int:
    if line.is_a_question:
        terminal.say(f"usage: nvprof [{_TRACE}] [--log-file FILE] PROGRAM [ARGUMENT...]")
        terminal.say("This is nvcc-plugin's stand-in. It times each kernel and each kind of copy.")
        return 0
    program, marks = line.program, line.marks
    on_gpu = line.is_for_a_gpu
    line.note_ignored(_HONOURED, "in this stand-in" if on_gpu else "on the CPU", terminal)
    with attached_runner(program, line.command, marks) as runner:
        environment = timing_environment("trace" if line.has(_TRACE) else "transfers")
        run = runner.run(environment=environment)
    tell(verdict_on(run, program, marks), terminal)
    if run.returncode == -signal.SIGPIPE:
        return as_a_shell_reports(run.returncode)
    target = "GPU" if on_gpu else "CPU"
    totals = recorded.totals(run.events)
    if not totals and not marks:
        text = (
            f"{line.tool}: nothing was timed. It sees only programs that the nvcc stand-in built."
        )
    elif line.has(_TRACE):
        text = activity.trace(recorded.timeline(run.events), totals, target).text
    else:
        text = activity.summary(totals, target).text
    line.report(text, terminal, on_stderr=line.tool == "nvprof")
    return as_a_shell_reports(run.returncode)
