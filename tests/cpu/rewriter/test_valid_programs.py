"""Valid CUDA that is easy to misread. Each program checks itself, on the CPU and on a GPU."""

import re
import subprocess
from pathlib import Path

import pytest
from support.tools import need

PROGRAMS = Path(__file__).parent / "programs"
CHECKS = PROGRAMS.parents[1] / "conformance" / "programs"
STANDARDS = {"architecture": 17, "declarations": 17, "shared": 17, "statements": 20}
SUMMARY = re.compile(r"[1-9]\d* host checks, [1-9]\d* device checks, 0 failed\n")


def run(notebook, name, options):
    source = (PROGRAMS / f"{name}.cu").read_text()
    return notebook.ok(f'%%cuda -c "-I {CHECKS}" --extended-lambda {options}\n{source}')


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("name", STANDARDS)
def test_passes(notebook, either_device, name):
    cell = run(notebook, name, f"-std=c++{STANDARDS[name]}")
    assert SUMMARY.fullmatch(cell.stdout), cell.text
    assert "__CUDA_ARCH__ selects" not in cell.text


@pytest.mark.slow
@pytest.mark.parametrize("name", STANDARDS)
def test_passes_with_clang_and_cpp20(notebook, on_cpu, name):
    cell = run(notebook, name, f"-std=c++20 -ccbin={need('clang++')}")
    assert SUMMARY.fullmatch(cell.stdout), cell.text


@pytest.mark.slow
@pytest.mark.parametrize("name", STANDARDS)
def test_the_sanitizer_finds_no_error(notebook, on_cpu, name):
    assert SUMMARY.search(run(notebook, name, f"-std=c++{STANDARDS[name]} --sanitize").stdout)


@pytest.mark.slow
@pytest.mark.parametrize("name", STANDARDS)
def test_nvcc_accepts_it(tmp_path, name):
    flags = [f"-std=c++{STANDARDS[name]}", "--extended-lambda", f"-I{CHECKS}", "-c"]
    subprocess.run([need("nvcc"), *flags, PROGRAMS / f"{name}.cu"], cwd=tmp_path, check=True)


def test_files_share_a_kernel_and_a_function_through_a_header(notebook, either_device):
    files = {
        "common.h": """#include <cuda_runtime.h>
__host__ __device__ __forceinline__ int next(int n) { return n + 1; }
void in_first(int* sum);
void in_second(int* sum);
#ifdef __CUDACC__
template <int Words> __global__ void add(int* sum) {
  __shared__ int words[Words];
  words[threadIdx.x] = next(threadIdx.x);
  __syncthreads();
  atomicAdd(sum, words[3 - threadIdx.x]);
}
#endif""",
        "first.cu": '#include "common.h"\nvoid in_first(int* n) { add<9000><<<1, 4>>>(n); }',
        "second.cu": """int declared_earlier;
#include "common.h"
void in_second(int* sum) { add<9000><<<1, 4>>>(sum); }""",
        "main.cpp": """#include <cstdio>
#include "common.h"
int main() {
  int* sum;
  cudaMallocManaged(&sum, sizeof(int));
  *sum = next(99);
  in_first(sum), in_second(sum), cudaDeviceSynchronize();
  printf("sum=%d", *sum);
}""",
    }
    for name, text in files.items():
        notebook.ok(f"%%cuda -n {name}\n{text}")
    assert "sum=120" in notebook.ok("%cuda_run").stdout
