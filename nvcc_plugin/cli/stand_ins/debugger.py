"""The stand-in for cuda-gdb. A program for the CPU target is one that gdb itself can debug."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from nvcc_plugin.cli.stand_ins.build_info import read_build_info
from nvcc_plugin.cli.stand_ins.real_tools import hand_over, wants_a_gpu
from nvcc_plugin.cli.terminal import Terminal
from nvcc_plugin.errors import MissingToolError
from nvcc_plugin.toolchain.search import path_without_stand_ins

_HOW = "stop in one thread as in: break 12 if blockIdx.x == 1 && threadIdx.x == 5"
# A program has no debugging information on one that it does not use, and with clang++ on neither.
_TYPES = [f"-iex=macro define {name} ((uint3){name})" for name in ("threadIdx", "blockIdx")]


def main(tool: str, words: Sequence[str], terminal: Terminal) -> int:
    steps = [step for word in words if Path(word).is_file() for step in read_build_info(Path(word))]
    is_for_a_gpu = any(step.target == "gpu" for step in steps) if steps else wants_a_gpu()
    name = tool if is_for_a_gpu else "gdb"
    if not (path := shutil.which(name, path=path_without_stand_ins())):
        cure = "It comes with the CUDA Toolkit." if is_for_a_gpu else "Try `apt install gdb`."
        raise MissingToolError(f"{name} was not found on PATH. {cure}")
    if not is_for_a_gpu:
        terminal.say(
            f"{tool}: kernels run on the CPU, so this is gdb. With no `cuda` commands, {_HOW}"
        )
        if steps and not any("-G" in step.flags for step in steps):
            terminal.warn(
                f"{tool}: build with -G, or the kernels' variables will be optimised away."
            )
    return hand_over(name, Path(path), words if is_for_a_gpu else [*_TYPES, *words])
