"""Running nvcc's chains side by side must give what plain nvcc gives."""

import re
import subprocess

import pytest
from support.tools import need

from nvcc_plugin import process
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.gpu.split_compile import read_plan, run_plan
from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.host import find_host_compiler
from nvcc_plugin.toolchain.nvcc import find_nvcc

SOURCES = {
    "clean": """namespace { __device__ int hidden; __global__ void k(int* p) { *p = hidden; } }
        template <class T> __global__ void generic(T* p) { *p = sin(*p); }
        int main() { k<<<1, 1>>>(0); generic<<<1, 1>>>((float*)0); }""",
    "warnings": """#warning on both sides
        __global__ void k() { int unused; }
        int f() {}""",
    "host error": "__global__ void k() { nope; }",
    "device error": "int f(); __global__ void k() { f(); }",
    "ptxas error": "__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[9]; }",
    "missing header": '#include "nope.h"',
}


def both_ways(nvcc, folder, source, *flags):
    (folder / "a.cu").write_text(source)
    for name in ("plain", "split"):
        (folder / name).mkdir()
    arguments = [nvcc, "-arch=sm_75", *flags, "-c", "a.cu", "-o", "a.o"]
    plain = process.capture(process.Command([*arguments, "--keep", "--keep-dir", "plain"], folder))
    plan = read_plan(process.Command(arguments, folder), folder / "split")
    return plain, run_plan(plan, Compiler(find_nvcc(Machine()), find_host_compiler()))


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", SOURCES)
def test_diagnostics_and_ptx_equal_plain_nvccs(either_toolkit, folder, name):
    plain, split = both_ways(either_toolkit, folder, SOURCES[name], "-Xptxas=-v")
    timing = r"Compile time = .*"
    assert re.sub(timing, "", split.output) == re.sub(timing, "", plain.output)
    assert bool(split.returncode) == bool(plain.returncode) == (name not in ("clean", "warnings"))
    if not plain.returncode:
        assert (folder / "split/a.ptx").read_text() == (folder / "plain/a.ptx").read_text()


@pytest.mark.slow
def test_a_random_module_id_is_the_same_on_both_sides(either_toolkit, folder):
    source = "namespace { __global__ void k() {} } static void (*keep)() = k;"
    _, split = both_ways(either_toolkit, folder, source, "-rdc=true")
    assert split.returncode == 0
    module_id = (folder / "split/a.module_id").read_text()
    assert module_id != (folder / "split/device.module_id").read_text()
    assert module_id in (folder / "split/a.ptx").read_text()


@pytest.mark.slow
def test_a_precompiled_prefix_changes_neither_code_nor_warnings(either_toolkit, notebook):
    def cell(number, options="-v", extra=""):
        source = f"#include <iostream>\n{extra}int main() {{ std::cout << {number}; }}"
        return notebook.ok(f"%%cuda {options} --result r\n{source}")

    def machine_code():
        listing = subprocess.check_output([need("objdump"), "-d", notebook.variables["r"].binary])
        return listing.partition(b"Disassembly")[2]

    cell(1)
    assert "prefix.h" in cell(2).stdout
    with_prefix = machine_code()
    assert "prefix.h" not in cell(2, "-v -Xcompiler -g0").stdout
    assert machine_code() == with_prefix
    assert "-Wdiv-by-zero" in cell(3, "-diag-suppress 39", "int f(int a) { return a / 0; }").stderr
