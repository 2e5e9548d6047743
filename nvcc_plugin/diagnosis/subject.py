"""The program that ran, and where, as far as that explains what went wrong."""

from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.source.project import Project
from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.nvcc import Nvcc


class Platform(NamedTuple):
    is_simulated: bool
    machine: Machine | None = None
    """None where it was not probed."""
    nvcc: Nvcc | None = None


class Subject(NamedTuple):
    binary: Path
    project: Project
    platform: Platform
