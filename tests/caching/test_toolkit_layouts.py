"""A second run compiles nothing, wherever the toolkit lies and whichever of its headers is used."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.programs import prints
from support.tools import need, need_cuda12

from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.nvcc import find_nvcc

HEADERS = (
    *("thrust/device_vector.h", "thrust/sort.h", "cub/cub.cuh", "cuda/atomic", "cuda/barrier"),
    *("cuda/pipeline", "cuda/std/array", "cooperative_groups.h", "cooperative_groups/reduce.h"),
    *("cuda.h", "cuda_runtime.h", "cuda_fp16.h", "cuda_bf16.h", "mma.h", "cuComplex.h"),
)


def linked(nvcc, tmp_path):
    """As /usr/local/cuda is. GCC resolves a link only where that shortens the path."""
    link = tmp_path / "a-link-whose-name-is-longer-than-the-path-of-the-toolkit-that-it-leads-to"
    link.symlink_to(nvcc.resolve().parents[1])
    return link / "bin/nvcc"


@pytest.fixture(scope="module")
def wheels_nvcc(tmp_path_factory):
    site = tmp_path_factory.mktemp("wheels")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", site]
    subprocess.run([*pip, "cuda-toolkit[nvcc,cudart,cccl]==13.*"], check=True)
    return next(site.glob("nvidia/cu13/bin/nvcc"))


@pytest.fixture
def use(monkeypatch):
    return lambda nvcc: monkeypatch.setenv("NVCC_PLUGIN_NVCC", str(nvcc))


def cell(headers, number=1, target="gpu"):
    includes = "".join(f"#include <{name}>\n" for name in headers)
    return f"%%cuda -v --target {target}\n{prints(number, includes)}"


def check_second_run(notebook, headers, target="gpu"):
    notebook.ok(cell(headers, target=target))
    program, output = notebook.ok(cell(headers, target=target)).stdout.splitlines()
    assert program.endswith("/program") and output == "1"


def test_a_toolkit_behind_a_link(notebook, tmp_path, use):
    need("nvcc")
    use(linked(Path(find_nvcc(Machine()).bin_dir, "nvcc"), tmp_path))
    check_second_run(notebook, ["cuda/atomic"])
    notebook.ok(cell(["cuda/atomic"], 2))
    (step,) = (c for c in notebook.ok(cell(["cuda/atomic"], 3)).stdout.split("$ ") if " -S " in c)
    prefix = Path(next(word for word in step.split() if word.endswith("prefix.h")))
    assert b"memory_order_acquire" in prefix.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("is_linked", [False, True], ids=["in place", "behind a link"])
@pytest.mark.parametrize("layout", ["CUDA 13", "CUDA 13 from wheels", "CUDA 12 from conda"])
def test_every_usual_header_in_each_layout(notebook, request, tmp_path, use, layout, is_linked):
    if "wheels" in layout:
        nvcc = request.getfixturevalue("wheels_nvcc")
    else:
        nvcc = need_cuda12() if "conda" in layout else need("nvcc")
    use(linked(nvcc, tmp_path) if is_linked else nvcc)
    check_second_run(notebook, HEADERS)


@pytest.mark.slow
@pytest.mark.parametrize("header", HEADERS)
def test_each_header_by_itself_with_no_flag(notebook, header):
    need("nvcc")
    check_second_run(notebook, [header], "auto")
