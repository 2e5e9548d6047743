"""Programs of several files."""

import subprocess

import pytest
from support.programs import main, prints

pytestmark = pytest.mark.usefixtures("on_cpu")


def save(notebook, files):
    for name, body in files.items():
        notebook.ok(f'%%cuda --name "{name}"\n{body}')


def last_line(cell):
    return cell.stdout.splitlines()[-1]


@pytest.mark.parametrize("flag", ["", "--compile false", "-c False"])
def test_a_name_only_saves(notebook, flag):
    cell = notebook.ok(f"%%cuda --name a.cu {flag}\n{prints(1)}")
    assert cell.value == f"File written in {notebook.folder}/src/a.cu"
    assert (notebook.folder / "src/a.cu").read_text() == prints(1)
    assert not cell.stdout
    assert not (notebook.folder / "result.out").exists()


def test_compile_makes_a_result_that_runs_from_a_shell(notebook, either_build):
    assert notebook.ok(f"%%cuda -n a.cu --compile true\n{prints(5)}").stdout == "5\n"
    assert subprocess.check_output(["./result.out"], text=True) == "5\n"


def test_every_kind_of_file_builds_together(notebook, either_build):
    files = {
        "inc/all.h": 'extern "C" int one();\nint two();',
        "one.c": "int one(void) { int class = 1; return class; }",
        "my two.cpp": "int two() { return 2; }",
        "part.cu": "int four() { return 4; }",
        "main.cu": prints("one() + two() + four()", '#include "inc/all.h"\n#include "part.cu"'),
    }
    save(notebook, files)
    cell = notebook.ok("%%cuda_run\nany filler at all")
    assert cell.stdout == "Building src/main.cu, src/my two.cpp, src/one.c\n7\n"


def test_device_functions_work_across_files(notebook, either_device):
    kernel = '__device__ int twice(int);\n__global__ void k() { printf("%d\\n", twice(21)); }'
    save(notebook, {"a.cu": "__device__ int twice(int x) { return 2 * x; }"})
    assert last_line(notebook.ok(f"%%cuda_run\n{main('k<<<1, 1>>>();', kernel)}")) == "42"


def test_several_mains(notebook):
    save(notebook, {"a.cu": prints(1), "b.cu": prints(2)})
    error = notebook.fails("%%cuda_run").error
    assert all(word in error for word in ("src/a.cu", "src/b.cu", "--main"))
    assert last_line(notebook.ok("%cuda_run --main a.cu")) == "1"
    assert last_line(notebook.ok("%cuda_run src/b.cu")) == "2"
    assert last_line(notebook.ok(f"%%cuda_run\n{prints(3)}")) == "3"


def test_the_only_main_saved_by_this_kernel_wins(notebook):
    save(notebook, {"b.cu": prints(2)})
    (notebook.folder / "src/a.cu").write_text(prints(1))
    notebook.ok("%reload_ext nvcc_plugin")
    assert last_line(notebook.ok("%cuda_run")) == "2"


def test_unnamed_cells_are_no_part_of_cuda_run(notebook):
    notebook.ok(f"%%cuda\n{prints(1)}")
    assert "Nothing to build" in notebook.fails("%%cuda_run").error


def test_no_main_is_said_plainly(notebook, either_build):
    error = notebook.fails("%%cuda\n__global__ void k() {}").error
    assert "no main function" in error
    assert "undefined reference" not in error


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("twin", ["int twin() { return 1; }", "__global__ void twin() {}"])
def test_a_duplicate_names_both_files(notebook, either_build, twin):
    save(notebook, {"a.cu": f"{twin}\nint main() {{}}", "b.cu": twin})
    error = notebook.fails("%cuda_run").error
    assert all(word in error for word in ("twin", "src/a.cu", "src/b.cu", "%cuda_files --delete"))


def test_headers_beside_the_notebook_and_up_from_src(notebook, either_build):
    (notebook.folder / "util.h").write_text("#define A 1")
    (notebook.folder / "utils").mkdir()
    (notebook.folder / "utils/x.h").write_text("#define B 2")
    save(notebook, {"a.cu": prints("A + B", '#include "util.h"\n#include "../utils/x.h"')})
    assert last_line(notebook.ok("%cuda_run")) == "3"


def test_groups(notebook):
    notebook.ok("%%cuda_group_save -n s.h -g shared\nint shared();")
    notebook.ok("%%cuda_group_save -n s.cu -g shared\nint shared() { return 4; }")
    source = prints("shared()", '#include "s.h"')
    notebook.ok(f"%%cuda_group_save --name m.cu --group g\n{source}")
    assert last_line(notebook.ok("%cuda_group_run -g g")) == "4"
    assert notebook.ok(f"%%cuda\n{source}").stdout == "4\n"
    notebook.ok("%cuda_group_delete -g g")
    assert not (notebook.folder / "src/g").exists()
    assert "Nothing to build" in notebook.fails("%cuda_group_run -g g").error


def test_an_awkward_folder(notebook, either_build, monkeypatch):
    folder = notebook.folder / 'é, l\'a "b" $(touch hit) `touch hit`'
    folder.mkdir()
    monkeypatch.chdir(folder)
    notebook.ok("%%cuda_group_save -n 'h.h' -g 'x, y'\n#define N 8")
    source = prints("N", '#include "h.h"\n__global__ void k() {}')
    notebook.ok(f"%%cuda_group_save -n 'a, $(touch hit).cu' -g 'x, y'\n{source}")
    assert last_line(notebook.ok("%cuda_group_run -g 'x, y' -lineinfo")) == "8"
    assert not list(folder.rglob("hit"))


@pytest.mark.slow
def test_an_awkward_cache_folder(notebook, either_build, monkeypatch, tmp_path):
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(tmp_path / "é, l'a $x"))
    assert notebook.ok(f"%%cuda\n{prints(9)}").stdout == "9\n"


WINDOWS_SOURCE = prints(3, "// caf\xe9\n#define A \\\n 1").replace("\n", "\r\n")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_files_saved_on_windows(notebook, either_build, encoding):
    (notebook.folder / "w.cu").write_bytes(WINDOWS_SOURCE.encode(encoding))
    assert last_line(notebook.ok("%cuda_run w.cu")) == "3"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-16-le"])
def test_utf16_is_named(notebook, encoding):
    (notebook.folder / "w.cu").write_bytes(WINDOWS_SOURCE.encode(encoding))
    assert "w.cu is saved as UTF-16" in notebook.fails("%cuda_run w.cu").error


def test_openmp_is_linked_by_itself(notebook, either_build):
    source = main(
        'int n = 0;\n#pragma omp parallel num_threads(3) reduction(+:n)\n++n;\nprintf("%d", n);'
    )
    assert notebook.ok(f"%%cuda\n{source}").stdout == "3"


def test_a_file_in_src_that_hides_one_beside_the_notebook_is_noted(notebook):
    save(notebook, {"a.cu": prints("N", '#include "n.h"'), "n.h": "#define N 1"})
    (notebook.folder / "a.cu").write_text(prints(2))
    (notebook.folder / "n.h").write_text("#define N 3")
    cell = notebook.ok("%cuda_run a.cu")
    assert last_line(cell) == "1"
    assert "./a.cu" in cell.stderr
    assert "./n.h" in cell.stderr
    assert last_line(notebook.ok("%cuda_run ./a.cu")) == "2"


def test_a_main_under_ifdef_counts_only_when_it_is_on(notebook):
    save(notebook, {"lib.cu": f"int g() {{ return 1; }}\n#ifdef TEST\n{prints(9)}#endif"})
    assert last_line(notebook.ok(f"%%cuda_run\n{prints('g()', 'int g();')}")) == "1"
    assert last_line(notebook.ok(f"%%cuda_run -DTEST\n{prints(2)}")) == "2"
    assert last_line(notebook.ok("%cuda_run -DTEST")) == "9"


def test_windows_1252_punctuation_is_named(notebook):
    (notebook.folder / "w.cu").write_bytes(b"int main() {\n puts(\x93a\x94); }")
    assert "w.cu:2: U+201C" in notebook.fails("%cuda_run w.cu").error
