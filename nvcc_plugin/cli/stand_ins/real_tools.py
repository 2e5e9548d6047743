"""Decides where a stand-in's work belongs, and hands over to NVIDIA's own tool."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from nvcc_plugin import process
from nvcc_plugin.cli.defaults import default_options
from nvcc_plugin.cli.terminal import Terminal
from nvcc_plugin.errors import UsageError
from nvcc_plugin.inspection import tools
from nvcc_plugin.options import BuildOptions
from nvcc_plugin.targets import placement
from nvcc_plugin.toolchain.search import CALLING_VARIABLE

_REPORT = re.compile(r"\.(ncu-rep|nsys-rep|qdrep|sqlite)$")


def wants_a_gpu() -> bool:
    return placement.wants_a_gpu(default_options().part(BuildOptions))


def answer(tool: str, words: Sequence[str], terminal: Terminal) -> int:
    """For a call that runs no program, such as one for the version or to read a report."""
    if wants_a_gpu():
        return hand_over(tool, tools.require(tool), words)
    reports = [word.rpartition("=")[2] for word in words if _REPORT.search(word)]
    if absent := [name for name in reports if not Path(name).is_file()]:
        raise UsageError(
            f"there is no report to read in {absent[0]}. With no GPU the stand-in writes none, "
            "and shows what it found as the program ends."
        )
    if reports or tools.locate(tool):
        return hand_over(tool, tools.require(tool), words)
    terminal.say(
        f"{tool}: this is nvcc-plugin's stand-in, which runs programs on the CPU. "
        f"NVIDIA's own {tool} is not installed."
    )
    return 0


def hand_over(
    tool: str, path: Path | str, words: Sequence[str], environment: Mapping[str, str] | None = None
) -> int:
    os.environ.update({CALLING_VARIABLE: tool, **(environment or {})})
    return process.become([str(path), *words])
