import shutil

import pytest
from support.programs import prints
from support.tools import need


def test_an_error_has_the_editors_line_and_its_source(notebook, either_build):
    error = notebook.fails("// lab\n%%cuda\n#define N 1\nint main() {\n  return nope + N;\n}").error
    assert "line 5: error" in error
    assert "5 | return nope + N;" in error
    assert ".cells" not in error


def test_an_error_in_a_saved_file_has_that_files_line(notebook, either_build):
    notebook.ok("%%cuda -n a.h\n\nint a = nope;")
    assert "src/a.h:2" in notebook.fails('%%cuda\n#include "a.h"\nint main() {}').error


def test_warnings_are_shown_once_and_from_the_cache_too(notebook, either_build):
    for _ in range(2):
        cell = notebook.ok("%%cuda\n" + prints(1, "int divided(int a) { return a / 0; }"))
        assert cell.stderr.count("line 6: warning") == 1, cell.stderr


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("int main() { std::cout << 1; }", "#include <iostream>"),
        ("_global_ void k() {}", "two underscores"),
        ("__global__ void k(int* p) { p[threadidx.x] = 1; }", "spelled threadIdx"),
        ('#include "lab.h"', "--name lab.h"),
        ("int f(); int main() { return f(); }", "%cuda_run"),
    ],
)
def test_hints(notebook, either_build, body, hint):
    assert hint in notebook.fails(f"%%cuda\n{body}").error


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("int f() { return 1; }\n__global__ void k() { f(); }\nint main() {}", "marked __device__"),
        ("__global__ void k() {}\nint main() { k(); }", "<<<blocks, threads>>>"),
    ],
)
def test_auto_rejects_what_nvcc_rejects(notebook, body, hint):
    need("nvcc")
    error = notebook.fails(f"%%cuda\n{body}").error
    assert "line 3: error" in error
    assert hint in error


def test_a_wall_of_errors_is_cut_short(notebook, on_cpu):
    error = notebook.fails("%%cuda\n" + "".join(f"int a{i} = b{i};\n" for i in range(60))).error
    assert "line 2: error" in error
    assert "more messages" in error
    assert len(error.splitlines()) < 50


def test_flags_that_make_no_program_are_refused(notebook):
    assert "--show ptx" in notebook.fails("%%cuda -ptx\nint main() {}").error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("__global__ void k(int* p) { *p = __shfl_down(*p, 1); }", "__shfl_down_sync"),
        ("texture<float, 1, cudaReadModeElementType> t;", "texture object"),
        ("__global__ void k() { cudaDeviceSynchronize(); }", "cudaStreamTailLaunch"),
        ('int main() { nb::scalar<int>("k"); }', "<notebook.h>"),
        ('#include <notebook.h>\nint main() { nb::input<uchar3>("x"); }', "has no dtype"),
    ],
)
def test_hints_from_nvccs_messages(notebook, body, hint):
    need("nvcc")
    assert hint in notebook.fails(f"%%cuda --target gpu\n{body}").error


@pytest.mark.slow
@pytest.mark.parametrize(
    "reference", ["texture<float, 1, cudaReadModeElementType>", "surface<void, 2>"]
)
def test_what_cuda_removed_is_not_said_to_need_a_gpu(notebook, on_cpu, reference):
    said = notebook.fails(f"%%cuda\n{reference} t;\nint main() {{}}").error
    assert "CUDA 12 removed" in said and "needs a GPU" not in said


def test_a_file_that_hides_a_system_header_is_named(notebook, on_cpu):
    shutil.copy(need("sh"), "vector")
    assert "./vector hides" in notebook.fails("%%cuda\n#include <vector>\nint main() {}").error
    notebook.ok("%%cuda -n features.h\nint a;")
    need("nvcc")
    assert "src/features.h hides" in notebook.fails("%%cuda --target gpu\nint main() {}").error


def test_a_comma_in_a_macro(notebook, either_build):
    source = prints("sizeof list / sizeof *list", "int list[] = {L};")
    assert "commas" in notebook.fails(f"%%cuda -DL=1,2\n{source}").error
    assert notebook.ok(f"%%cuda '-DL=1\\,2'\n{source}").stdout == "2\n"
