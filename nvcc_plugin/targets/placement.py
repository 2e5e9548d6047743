"""Decides where a program runs. A target is imported only once it is chosen, as that takes time."""

import shutil
from dataclasses import replace
from typing import TYPE_CHECKING

from nvcc_plugin.console import Console
from nvcc_plugin.errors import MissingToolError, RunError
from nvcc_plugin.options import BuildOptions
from nvcc_plugin.targets.protocol import Target
from nvcc_plugin.toolchain.gpus import Machine, how_to_get_a_gpu, probe_machine
from nvcc_plugin.toolchain.nvcc import Nvcc, find_nvcc, mismatch, require_nvcc
from nvcc_plugin.vocabulary import terms, worded

if TYPE_CHECKING:
    from nvcc_plugin.targets.cpu.target import CpuTarget
    from nvcc_plugin.targets.gpu.target import GpuTarget


def choose_target(options: BuildOptions) -> Target:
    if options.launcher and not shutil.which(options.launcher[0]):
        raise MissingToolError(
            f"The launcher {options.launcher[0]} was not found on PATH. "
            "Install it, or load its module first."
        )
    if options.target == "cpu":
        return cpu_target()
    # Going through a launcher may mean waiting in a queue, which a user who names both can skip.
    skips_probe = options.launcher and options.target == "gpu" and options.arch
    probed = None if skips_probe else probe_machine(options.launcher)
    machine = probed or Machine()
    if options.target == "gpu":
        nvcc = require_nvcc(machine, "build for the GPU")
    elif machine.has_gpu:
        nvcc = _nvcc_for_present_gpu(machine)
    else:
        return _in_place_of_a_gpu(machine)
    return gpu_target(nvcc, probed)


def choose_cpu_target(options: BuildOptions, asked_by: str, console: Console) -> Target:
    """For an option that only the CPU target has. With no GPU, nvcc judges the code as usual."""
    if wants_a_gpu(options):
        console.note(worded("With $option, $program runs on the CPU.", option=asked_by))
        options = replace(options, target="cpu")
    return choose_target(options)


def wants_a_gpu(options: BuildOptions) -> bool:
    if options.target == "auto":
        return probe_machine(options.launcher).has_gpu
    return options.target == "gpu"


def fallback_notice() -> str:
    notice = "No NVIDIA GPU found, so $program ran on the CPU. Its timings are not GPU timings."
    return f"{worded(notice)} {how_to_get_a_gpu()}".rstrip()


def gpu_target(nvcc: Nvcc, machine: Machine | None) -> "GpuTarget":
    from nvcc_plugin.targets.gpu.target import GpuTarget

    return GpuTarget(nvcc, machine)


def cpu_target(*, is_fallback: bool = False) -> "CpuTarget":
    from nvcc_plugin.targets.cpu.target import CpuTarget

    return CpuTarget(is_fallback)


def judging_device_code_only(target: Target) -> Target:
    """For a module, where that is all that nvcc would build for a GPU, and its quickest."""
    from nvcc_plugin.targets.gpu.loadable import CubinBuilder

    is_simulated, machine, nvcc = target.platform
    if not (is_simulated and nvcc):
        return target
    from nvcc_plugin.targets.cpu.judged import JudgedTarget

    judge = CubinBuilder(gpu_target(nvcc, machine))
    return JudgedTarget(cpu_target(is_fallback=True), judge, target.platform)


def _in_place_of_a_gpu(machine: Machine) -> Target:
    from nvcc_plugin.targets.cpu.judged import JudgedTarget

    cpu = cpu_target(is_fallback=True)
    if not (nvcc := find_nvcc(machine)):
        return cpu
    judge = gpu_target(nvcc, machine)
    return JudgedTarget(cpu, judge, judge.platform)


def _nvcc_for_present_gpu(machine: Machine) -> Nvcc:
    if machine.problem:
        reason = f"{machine.problem}."
    else:
        nvcc = require_nvcc(machine, f"build for this machine's {machine.gpus[0].name}")
        if not (reason := mismatch(nvcc, machine) or ""):
            return nvcc
    raise RunError(
        f"This machine has an NVIDIA GPU that cannot be used: {reason}\n"
        f"To run on the CPU meanwhile, use {terms().on_cpu}."
    )
