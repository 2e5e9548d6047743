"""Both targets report the same events in the same words."""

import pytest
from support.programs import main

pytestmark = [pytest.mark.usefixtures("either_device"), pytest.mark.faults]

KERNELS = r"""#include <assert.h>
__global__ void k() {}
__global__ void hello() { printf("hello\n"); }
__global__ void poke(int* p) { *p = 1; }
__global__ void checks(int n) { assert(n == 0); }"""


def cell(statements):
    return f"%%cuda\n{main(statements, KERNELS)}"


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("launch", "cause"),
    [
        ("k<<<1, 2000>>>();", "at most 1024 threads, and this one asks for 2000"),
        ("k<<<1, 2000>>>(); cudaDeviceReset();", "at most 1024"),
        ("k<<<1, 2000>>>(); hello<<<1, 1>>>(); cudaDeviceSynchronize();", "at most 1024"),
        ("k<<<1, dim3(64, 64)>>>();", "4096"),
        ("k<<<0, 1>>>();", "size of 0"),
        ("k<<<dim3(1, 70000), 1>>>();", "65535"),
        ("k<<<1, 1, 1 << 20>>>();", "shared memory"),
        ("for (int i = 0; i < 2; ++i) { cudaGetLastError(); k<<<1, 2000>>>(); }", "at most 1024"),
    ],
)
def test_an_unfetched_launch_failure_fails(notebook, launch, cause):
    error = notebook.fails(cell(launch)).error
    assert "Kernel `k` was not launched" in error
    assert cause in error


@pytest.mark.parametrize("fetch", ["cudaGetLastError", "cudaPeekAtLastError"])
def test_a_fetched_launch_failure_is_one_line(notebook, fetch):
    [line] = notebook.ok(cell(f"k<<<1, 2000>>>(); {fetch}();")).stderr.splitlines()
    assert "`k`" in line


@pytest.mark.parametrize(
    ("statements", "kernel_name", "error"),
    [
        ("poke<<<1, 1>>>(0);", "poke", "cudaErrorIllegalAddress"),
        ("poke<<<1, 1>>>(0); cudaDeviceSynchronize(); cudaGetLastError();", "poke", "error 700"),
        ("checks<<<1, 1>>>(1); cudaDeviceReset();", "checks", "cudaErrorAssert"),
    ],
)
def test_a_fault_always_fails(notebook, statements, kernel_name, error):
    shown = notebook.fails(cell(statements)).error
    assert f"Kernel `{kernel_name}` failed" in shown
    assert error in shown


def test_an_unfetched_failed_call_is_a_warning(notebook):
    statements = "void* p; cudaMalloc(&p, 1ULL << 50);"
    warning, quoted = notebook.ok(cell(statements)).stderr.splitlines()
    line, text = quoted.split("|")
    assert f"cudaMalloc failed at line {int(line)} (cudaErrorMemoryAllocation" in warning
    assert statements in text
    assert not notebook.ok(cell(f"{statements} cudaGetLastError();")).stderr


BAD_FILL = "cudaMemset(nullptr, 0, 4);"


def warned_lines(notebook, statements):
    warning, *quoted = notebook.ok(cell("\n".join(statements))).stderr.splitlines()
    assert all(f"line {int(each.split('|')[0])}" in warning for each in quoted)
    return [each.split("// ")[1] for each in quoted]


def test_each_line_on_which_a_call_fails_is_named_once(notebook):
    looped = f"for (int i = 0; i < 999; ++i) {BAD_FILL} // two"
    statements = [f"{BAD_FILL} // one", looped, f"{BAD_FILL} // three", ""]
    assert warned_lines(notebook, statements) == ["one", "two", "three"]


def test_a_fetched_failure_is_not_blamed_for_a_later_one(notebook):
    statements = [f"{BAD_FILL} // fetched", "cudaGetLastError();", f"{BAD_FILL} // missed", ""]
    assert warned_lines(notebook, statements) == ["missed"]


def test_failures_on_many_lines_do_not_hide_another_call(notebook):
    statements = f"{BAD_FILL}\n" * 300 + "void* p; cudaMalloc(&p, 1ULL << 50);"
    assert "cudaMalloc failed" in notebook.ok(cell(statements)).stderr


def test_device_printf_appears_without_a_synchronisation(notebook):
    assert notebook.ok(cell("hello<<<1, 1>>>();")).stdout == "hello\n"
