"""What the GPU target adds to a build by itself, and what it refuses."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.fakes import script
from support.programs import main, prints
from support.tools import need

from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.nvcc import find_nvcc


@pytest.fixture(autouse=True)
def with_nvcc(monkeypatch):
    need("nvcc")
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", "gpu")


@pytest.fixture
def cuda13():
    if find_nvcc(Machine()).major < 13:
        pytest.skip("needs CUDA 13")


IS_RELOCATABLE = "#ifdef __CUDACC_RDC__\n#define RDC 1\n#else\n#define RDC 0\n#endif\n"
ELSEWHERE = "__device__ int f() { return 1; }\n__device__ int value = 3;"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("__device__ int f(); __global__ void k(int* p) { *p = f(); }", "1"),
        ("extern __device__ int value; __global__ void k(int* p) { *p = value; }", "1"),
        ("__global__ void child() {} __global__ void k() { child<<<1, 1>>>(); }", "1"),
        ("__global__ void k(int* p) { extern __shared__ int s[]; *p = s[0]; }", "0"),
    ],
)
def test_relocatable_code_is_on_only_when_needed(notebook, either_toolkit, code, expected):
    notebook.ok(f"%%cuda -n other.cu\n{ELSEWHERE}")
    for _ in range(2):
        cell = notebook.ok(f"%%cuda_run -v\n{prints('RDC', IS_RELOCATABLE + code)}")
        assert cell.stdout.splitlines()[-1] == expected
    assert "cicc" not in cell.stdout


def test_what_cuda_13_removed_gives_the_right_values(notebook, cuda13, fake_runtime):
    source = main(r"""struct cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);
    printf("%d %d %d %d %d\n", p.clockRate, p.memoryClockRate, p.deviceOverlap,
           p.kernelExecTimeoutEnabled, (&p)->computeMode);
    cudaMemPrefetchAsync(&p, 1, 3); cudaMemPrefetchAsync(&p, 1, cudaCpuDeviceId, NULL);
    cudaThreadSynchronize(); cudaThreadExit();""")
    cell = notebook.ok(f"%%cuda {fake_runtime}\n{source}")
    assert cell.stdout.splitlines() == [
        "1013 1036 1015 1017 1020",  # The fake gives 1000 more than each attribute's number.
        "prefetch to type 1, id 3",
        "prefetch to type 2, id 0",
        "synchronize",
    ]
    assert all(new in cell.stderr for new in ("cudaDeviceSynchronize", "cudaDevAttrClockRate"))


def test_a_variable_that_shares_a_removed_name_draws_no_notice(notebook):
    source = prints("clockRate", "cudaDeviceProp p; int clockRate = 2;")
    assert not notebook.ok(f"%%cuda\n{source}").stderr


@pytest.mark.parametrize(
    "options", ['-c "-arch=sm_35"', "-arch=sm75", "-gencode arch=compute_30,code=sm_30"]
)
def test_an_unsupported_architecture_lists_the_supported(notebook, options):
    error = notebook.fails(f"%%cuda {options}\n{prints(1)}").error
    assert "sm_75" in error
    assert "drop the flag" in error


def test_the_users_architecture_wins(notebook):
    notebook.variables["arch"] = "sm_80"
    cell = notebook.ok(f'%%cuda -c "--gpu-architecture $arch"\n{prints("__CUDA_ARCH_LIST__")}')
    assert cell.stdout == "800\n"


@pytest.mark.parametrize("flag", ["-DA=$(touch hit)", "-DA=`touch hit`", "-Xcompiler=;touch hit"])
def test_no_flag_reaches_a_shell(notebook, flag):
    assert "shell" in notebook.fails(f"%%cuda '{flag}'\n{prints(1)}").error
    assert not Path("hit").exists()


@pytest.fixture(scope="session")
def curand_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder]
    subprocess.run([*pip, "cuda-toolkit[curand]==13.*"], check=True)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "-lcurand", '-c "-l curand"'])
def test_a_real_wheel_is_linked_by_itself(notebook, monkeypatch, cuda13, curand_wheel, options):
    monkeypatch.syspath_prepend(curand_wheel)
    statements = 'int version = 0; curandGetVersion(&version); printf("%d", version / 1000);'
    source = main(statements, "#include <curand.h>")
    assert notebook.ok(f"%%cuda {options}\n{source}").stdout == "10"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("header", "library", "folder_name"),
    [
        ("cublas_v2.h", "cublas", "cu13"),
        ("cufft.h", "cufft", "cu13"),
        ("cusparse.h", "cusparse", "cu13"),
        ("cusolverDn.h", "cusolver", "cu13"),
        ("cudnn.h", "cudnn", "cudnn"),
    ],
)
def test_each_library_is_linked_or_its_package_named(
    notebook, monkeypatch, tmp_path, cuda13, header, library, folder_name
):
    if any(Path(each, header).exists() for each in find_nvcc(Machine()).include_dirs):
        pytest.skip(f"needs a toolkit without {header}")
    cell = f"%%cuda\n{prints('answer()', f'#include <{header}>')}"
    assert "pip install" in notebook.fails(cell).error
    root = tmp_path / "site packages/nvidia" / folder_name
    for name in ("include", "lib"):
        (root / name).mkdir(parents=True)
    (root / "include" / header).write_text('extern "C" int answer();')
    name = f"lib{library}.so.9"
    command = ["gcc", "-shared", "-xc", "-", f"-Wl,-soname,{name}", "-o", root / "lib" / name]
    subprocess.run(command, input=b"int answer() { return 42; }", check=True)
    monkeypatch.syspath_prepend(tmp_path / "site packages")
    assert notebook.ok(cell).stdout == "42\n"


@pytest.mark.slow
def test_a_plan_with_an_unknown_step_goes_to_plain_nvcc(notebook, monkeypatch, tmp_path):
    extra_step = 'case "$*" in *--keep-dir*) echo "#$ newtool x" >&2;; esac'
    wrapper = script(tmp_path / "nvcc", f'{extra_step}\nexec {need("nvcc")} "$@"')
    monkeypatch.setenv("NVCC_PLUGIN_NVCC", str(wrapper))
    cell = notebook.ok(f"%%cuda -v\n{prints(6)}")
    assert "cicc" not in cell.stdout
    assert cell.stdout.endswith("6\n")
