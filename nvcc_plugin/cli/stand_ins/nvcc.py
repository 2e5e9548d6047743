"""The stand-in for nvcc."""

from collections.abc import Sequence

from nvcc_plugin import process
from nvcc_plugin.build.flags import FILE
from nvcc_plugin.cache import eviction
from nvcc_plugin.cli.defaults import default_options
from nvcc_plugin.cli.stand_ins import cmake
from nvcc_plugin.cli.stand_ins.folder import LINKER
from nvcc_plugin.cli.stand_ins.nvcc_line import PHASE_FLAGS, PREPROCESSING, NvccLine
from nvcc_plugin.cli.stand_ins.real_tools import hand_over, wants_a_gpu
from nvcc_plugin.cli.terminal import Terminal
from nvcc_plugin.errors import UsageError
from nvcc_plugin.options import BuildOptions
from nvcc_plugin.targets.gpu.shell_safety import refuse_commands
from nvcc_plugin.targets.placement import choose_target, gpu_target
from nvcc_plugin.targets.protocol import Target
from nvcc_plugin.toolchain.architecture import (
    ARCHITECTURE_FLAGS,
    DEFAULT_CAPABILITY,
    choose_codes,
    gencode_flag,
)
from nvcc_plugin.toolchain.gpus import Machine, probe_machine
from nvcc_plugin.toolchain.nvcc import NVCC_ENVIRONMENT, Nvcc, find_nvcc, require_nvcc

_WITHOUT_A_TOOLKIT = """\
nvcc: NVIDIA (R) Cuda compiler driver is not installed.
This is nvcc-plugin's stand-in, which builds for the CPU. It takes the language of:
Cuda compilation tools, release 13.0, V13.0.0"""
"""Build systems look for the first and the last line's words."""


def main(tool: str, words: Sequence[str], terminal: Terminal) -> int:
    if tuple(words) == cmake.QUESTION:
        return _answer_cmake(terminal)
    line = NvccLine.read(cmake.as_nvcc_words(words) if tool == LINKER else words)
    if line.phase == "question":
        return _answer(line, terminal)
    if not line.sources.files and not line.flags.has(FILE):
        raise UsageError("name a file to build, as in: nvcc program.cu -o program")
    if line.flags.has(*PREPROCESSING):
        nvcc = require_nvcc(probe_machine(), f"do {line.flags.only(*PREPROCESSING).words[0]}")
        line = _with_known_architectures(line, nvcc, probe_machine(), terminal)
        refuse_commands([*line.words, *(str(each.resolve()) for each in line.sources.files)])
        return hand_over("nvcc", nvcc.path, line.words, NVCC_ENVIRONMENT)
    with eviction.in_use():
        target = _target_for(line)
        is_simulated, machine, found = target.platform
        line = _with_known_architectures(line, found, machine or Machine(), terminal)
        if is_simulated:
            from nvcc_plugin.cli.stand_ins.nvcc_for_cpu import build
        else:
            from nvcc_plugin.cli.stand_ins.nvcc_for_gpu import build
        status = build(line, target, terminal)
    if status or line.phase != "link" or not line.flags.has("-run"):
        return status
    return process.become([str(line.output("a.out").absolute()), *line.run_arguments])


def _target_for(line: NvccLine) -> Target:
    if line.phase != "translate":
        return choose_target(default_options().part(BuildOptions))
    machine = probe_machine()
    nvcc = require_nvcc(machine, f"do {line.flags.only(*PHASE_FLAGS['translate']).words[0]}")
    return gpu_target(nvcc, machine)


def _answer(line: NvccLine, terminal: Terminal) -> int:
    machine = probe_machine()
    if line.flags.has("-V") and not wants_a_gpu():
        if not (found := find_nvcc(machine)):
            terminal.say(_WITHOUT_A_TOOLKIT)
            return 0
        asked = process.capture(process.Command([found.path, "--version"], None, NVCC_ENVIRONMENT))
        terminal.say(
            f"{asked.output}This is nvcc-plugin's stand-in, which builds for the CPU here."
        )
        return asked.returncode
    nvcc = require_nvcc(machine, f"answer {' '.join(line.words)}")
    return hand_over("nvcc", nvcc.path, line.words, NVCC_ENVIRONMENT)


def _answer_cmake(terminal: Terminal) -> int:
    if wants_a_gpu():
        nvcc = require_nvcc(probe_machine(), "build for the GPU")
        return hand_over("nvcc", nvcc.path, cmake.QUESTION, NVCC_ENVIRONMENT)
    terminal.say(cmake.verbose_lines())
    return 0


def _with_known_architectures(
    line: NvccLine, nvcc: Nvcc | None, machine: Machine, terminal: Terminal
) -> NvccLine:
    oldest = nvcc.capabilities[0] if nvcc else DEFAULT_CAPABILITY
    line, dropped = line.without_dropped_architectures(oldest)
    if dropped:
        chosen = choose_codes(machine.gpus, nvcc) if nvcc else [f"sm_{DEFAULT_CAPABILITY}"]
        cure = f"{' and '.join(chosen)} is used instead"
        if machine.gpus and line.flags.has(*ARCHITECTURE_FLAGS):  # Its PTX may have served them.
            line = line._replace(flags=line.flags.plus(*map(gencode_flag, chosen)))
        elif line.flags.has(*ARCHITECTURE_FLAGS):
            cure = "only the other architectures are built"
        who = f"CUDA {nvcc.version}" if nvcc else "The CPU target"
        notice = f"nvcc: {who} has no {' or '.join(dropped)}, so {cure}."
        # The output of -E and its kin is data.
        (terminal.warn if line.flags.has(*PREPROCESSING) else terminal.say)(notice)
    return line
