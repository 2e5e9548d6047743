"""Thrust, libcu++ and CUB on the CPU target. The programs check themselves, on a GPU too."""

import re
import subprocess
from pathlib import Path

import pytest
from support.terminal import shell
from support.tools import need, need_cuda12

from nvcc_plugin.toolchain.cccl import CCCL_VARIABLE, find_cccl

PROGRAMS = Path(__file__).parent / "programs"
FLAGS = ["--extended-lambda", f"-I{Path(__file__).parents[1] / 'conformance/programs'}"]
NAMES = ["libcudacxx", "cub", "thrust"]
SUMMARY = re.compile(r"^[1-9]\d* host checks, [1-9]\d* device checks, 0 failed$", re.MULTILINE)

USES_THRUST = """\
#include <thrust/device_vector.h>
#include <thrust/for_each.h>
#include <thrust/reduce.h>
#include <cstdio>
int main() {
  thrust::device_vector<int> values(100, 2);
  printf("%d\\n", thrust::reduce(values.begin(), values.end()));
}"""


@pytest.fixture
def cccl():
    found = find_cccl()
    if not found or not found.is_usable:
        pytest.skip("needs CCCL 3")
    return found


def run(notebook, name, options):
    source = (PROGRAMS / f"{name}.cu").read_text()
    cell = notebook.ok(f"%%cuda --result run {' '.join(FLAGS)} {options}\n{source}")
    assert SUMMARY.search(cell.stdout), cell.text
    return notebook.variables["run"]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_passes_on_the_cpu(notebook, cccl, name):
    assert run(notebook, name, "--target cpu").findings == ()


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_passes_under_clang_and_the_sanitizer(notebook, cccl, name):
    assert run(notebook, name, f"--target cpu --sanitize -ccbin={need('clang++')}").findings == ()


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_compiles_under_nvcc(tmp_path, name):
    command = [need("nvcc"), *FLAGS, "-ptx", "--fdevice-syntax-only", PROGRAMS / f"{name}.cu"]
    built = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert built.returncode == 0, built.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("name", NAMES)
def test_passes_on_a_gpu(notebook, name):
    run(notebook, name, "--target gpu")


@pytest.mark.slow
def test_mistakes_with_thrust_are_caught(notebook, cccl):
    mistakes = """\
        int* raw = thrust::raw_pointer_cast(values.data());
        thrust::for_each(values.begin(), values.end(), [=] __device__(int) { raw[100] = 1; });
        printf("%d", raw[0]);
    }"""
    failed = notebook.fails(f"%%cuda --target cpu\n{USES_THRUST[:-1]}{mistakes}")
    assert failed.stdout.startswith("200\n")
    assert re.search(r"out.of.bounds.* `thrust::for_each`.*\n.*line 10", failed.text, re.I)
    assert "device memory" in failed.error


def test_a_thrust_cell_runs(notebook, cccl):
    cell = notebook.ok(f"%%cuda --target cpu --sanitize\n{USES_THRUST}")
    assert cell.stdout.startswith("200\n")


@pytest.mark.slow
def test_the_stand_in_builds_thrust_and_its_kernels_are_timed(folder, notebook, cccl, on_cpu):
    (folder / "a.cpp").write_text(USES_THRUST)
    assert shell("nvcc -x cu a.cpp -o a && ./a").stdout.endswith("\n200\n")
    assert "thrust::reduce" in notebook.ok(f"%%cuda -t\n{USES_THRUST}").text


@pytest.mark.parametrize("kind", ["absent", "old"])
def test_without_a_usable_cccl_the_cure_is_given(notebook, folder, monkeypatch, kind):
    if kind == "old":
        folder = next(need_cuda12().parents[1].glob("targets/*/include"))
    monkeypatch.setenv(CCCL_VARIABLE, str(folder))
    error = notebook.fails(f"%%cuda --target cpu\n{USES_THRUST}").error
    assert "uses Thrust (`thrust`, line 7)" in error
    assert ("is version 2." if kind == "old" else "There is none") in error
    assert len(error.splitlines()) == 2


def test_cub_and_ceil_div_need_no_cccl(notebook, folder, monkeypatch):
    monkeypatch.setenv(CCCL_VARIABLE, str(folder))
    cell = notebook.ok("""%%cuda --target cpu
        #include <cub/block/block_reduce.cuh>
        #include <cuda/cmath>
        __global__ void sum() {
          int total = cub::BlockReduce<int, 64>().Sum(threadIdx.x);
          if (threadIdx.x == 0) printf("%d\\n", total);
        }
        int main() { sum<<<1, cuda::ceil_div(127, 2)>>>(); cudaDeviceSynchronize(); }""")
    assert cell.stdout == "2016\n"


@pytest.mark.slow
def test_no_other_header_of_the_toolkit_can_be_included(notebook, cccl):
    assert (cccl.folder / "cub/version.cuh").is_file()
    notebook.ok(f"""%%cuda --target cpu -I{cccl.folder} -I{cccl.folder.parent}
        #include <nv/target>
        #if __has_include(<cub/version.cuh>) || __has_include(<crt/host_config.h>)
        #error
        #endif
        int main() {{}}""")
