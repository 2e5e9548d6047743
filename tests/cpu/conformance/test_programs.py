"""Each program in programs/ checks itself, and is meant to pass on a GPU as it does on the CPU."""

import re
import subprocess
from pathlib import Path

import pytest
from support.tools import HOST_COMPILERS, need

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.source.project import scan
from nvcc_plugin.targets.cpu.target import CpuTarget
from nvcc_plugin.targets.protocol import BuildRequest

PROGRAMS = Path(__file__).parent / "programs"
NAMES = sorted(path.stem for path in PROGRAMS.glob("*.cu"))
FLAGS = {"language": ["--extended-lambda"], "nested_launches": ["-rdc=true"]}
ARCHITECTURES = {"warps": "sm_80"}  # For __reduce_add_sync, which a real GPU may lack.
MARKS = {"memory": pytest.mark.alone}  # It compares the free memory.
SUMMARY = re.compile(r"[1-9]\d* host checks, [1-9]\d* device checks, 0 failed\n")


def architecture(name):
    return f"-arch={ARCHITECTURES.get(name, 'sm_75')}"


def run(notebook, name, *options):
    line = " ".join([f'%%cuda -c "-I {PROGRAMS}"', *FLAGS.get(name, []), *options])
    return notebook.run(f"{line}\n{(PROGRAMS / f'{name}.cu').read_text()}")


def assert_passed(cell):
    assert cell.error is None, cell.text
    assert SUMMARY.fullmatch(cell.stdout), cell.text


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("compiler", HOST_COMPILERS)
@pytest.mark.parametrize("name", NAMES)
def test_passes_on_the_cpu(notebook, name, compiler):
    options = "--target cpu --result run", f"-ccbin={need(compiler)}", architecture(name)
    assert_passed(run(notebook, name, *options))
    assert notebook.variables["run"].findings == ()


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("name", NAMES)
def test_the_sanitizer_finds_no_error(notebook, name):
    cell = run(notebook, name, "--target cpu --sanitize", architecture(name))
    assert cell.error is None, cell.text
    assert SUMMARY.search(cell.stdout), cell.text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["atomics", "groups", "lockstep", "maths"])
def test_passes_on_aarch64(name):
    flags = Flags.parse([f"-ccbin={need('aarch64-linux-gnu-g++')}", "-Xcompiler", "-static"])
    emulator = need("qemu-aarch64")
    request = BuildRequest(scan(PROGRAMS, [Path(f"{name}.cu")], []), flags)
    program = CpuTarget().link(CpuTarget().compile(request), request)
    ran = subprocess.run([emulator, program.binary], capture_output=True, text=True)
    assert SUMMARY.fullmatch(ran.stdout), ran.stdout + ran.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_compiles_under_nvcc(tmp_path, name):
    source = PROGRAMS / f"{name}.cu"
    command = [
        need("nvcc"),
        *FLAGS.get(name, []),
        architecture(name),
        "-c",
        source,
        "-o",
        tmp_path / "program.o",
    ]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("name", [pytest.param(each, marks=MARKS.get(each, ())) for each in NAMES])
def test_passes_on_a_gpu(notebook, name):
    assert_passed(run(notebook, name, "--target gpu"))


def test_a_failed_check_is_seen(notebook):
    cell = notebook.fails(f"""%%cuda --target cpu -c "-I {PROGRAMS}"
        #include "check.h"
        __global__ void wrong() {{ CHECK(threadIdx.x != 2); }}
        int main() {{ wrong<<<1, 4>>>(); CHECK(1 > 2); return finish(); }}""")
    assert "4 device checks, 2 failed" in cell.stdout
