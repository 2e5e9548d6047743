"""A test skips when its tool is absent. In CI, conftest.py turns that into a failure."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest

from nvcc_plugin.toolchain.gpus import probe_machine
from nvcc_plugin.toolchain.search import find_tool

REPOSITORY = Path(__file__).parents[2]
HOST_COMPILERS = ["g++", pytest.param("clang++", marks=pytest.mark.slow)]


def need(name):
    """The path of a program."""
    path = shutil.which(name) or find_tool(name)
    if not path:
        pytest.skip(f"needs {name}")
    return Path(path)


def need_cuda12():
    """The path of an nvcc from CUDA 12."""
    path = os.environ.get("NVCC_PLUGIN_TEST_CUDA12")
    if not path:
        pytest.skip("needs NVCC_PLUGIN_TEST_CUDA12 to name an nvcc from CUDA 12")
    return Path(path)


@cache
def has_gpu():
    return bool(probe_machine().gpus)


def need_no_gpu():
    if has_gpu():
        pytest.skip("needs a machine without a GPU")


def data_frame(rows):
    return pytest.importorskip("pandas").DataFrame(rows)
