"""The program that runs is made of the code that the user meant."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.programs import main, prints

from nvcc_plugin.notebook.run_body import is_code

pytestmark = pytest.mark.usefixtures("on_cpu")

LAUNCHES = main("greet<<<1, 1>>>(); cudaDeviceSynchronize();", "__global__ void greet();")


def kernel(word, qualifier=""):
    return f'#include <cstdio>\n{qualifier} __global__ void greet() {{ printf("{word}"); }}'


def test_a_kernel_in_the_body_of_cuda_run_is_built(notebook):
    notebook.ok(f"%%cuda -n main.cu\n{LAUNCHES}")
    assert notebook.ok(f"%%cuda_run\n{kernel('new')}").stdout.split()[-1] == "new"


@pytest.mark.parametrize("qualifier", ["", "static", "template <int = 0>"])
def test_it_is_refused_where_the_saved_kernel_might_run_instead(notebook, qualifier):
    notebook.ok(f"%%cuda -n main.cu\n{main('greet<<<1, 1>>>();', kernel('old', qualifier))}")
    cell = notebook.fails(f"%%cuda_run\n{kernel('new', qualifier)}")
    assert "`greet` is defined both" in cell.error and "old" not in cell.stdout


@pytest.mark.parametrize("body", ["#define N 2", '#include "n.h"', "const int n = 2;"])
def test_a_body_that_could_have_no_effect_is_refused(notebook, body):
    notebook.ok(f"%%cuda -n main.cu\n{prints(1)}")
    assert "no effect" in notebook.fails(f"%%cuda_run\n{body}").error


@pytest.mark.parametrize(
    "filler",
    [
        "# run",
        "# define what to run; then (re)run it",
        "// {}",
        "pass",
        "run it (again); it's done",
        'print("run");',
    ],
)
def test_filler_is_ignored(notebook, filler):
    notebook.ok(f"%%cuda -n main.cu\n{prints(1)}")
    assert notebook.ok(f"%%cuda_run\n{filler}").stdout.endswith("\n1\n")


@given(st.lists(st.text(st.characters(codec="ascii", exclude_characters="\n\r\\"))))
def test_comments_are_never_code(lines):
    assert not is_code("\n".join(f"// {line}" for line in lines))


@pytest.mark.parametrize("name", ['"../n.h"', "<../n.h>", '"./../n.h"', '"../inc/n.h"', "NAME"])
def test_two_dots_in_a_cell_start_from_the_notebooks_folder(notebook, name):
    for home, value in (("..", 1), (".", 2), ("src", 3)):
        Path(home, "inc").mkdir(parents=True)
        for header in ("n.h", "inc/n.h"):
            Path(home, header).write_text(f"#define N {value}")
    cell = notebook.ok("%%cuda\n" + prints("N", f'#define NAME "../n.h"\n#include {name}'))
    assert (cell.stdout, cell.stderr) == ("1\n", "")


def test_two_dots_in_a_saved_file_start_from_its_own_with_a_note(notebook):
    Path("../n.h").write_text("#define N 1")
    Path("n.h").write_text("#define N 2")
    cell = notebook.ok("%%cuda -n a.cu --compile\n" + prints("N", '#include "../n.h"'))
    assert cell.stdout == "2\n" and "../n.h took n.h" in cell.stderr


@pytest.mark.parametrize(
    ("condition", "hiding", "showing"),
    [
        ("#if MODE == 2", "-DMODE=1", "-DMODE=2"),
        ("#ifndef AS_LIBRARY", "-DAS_LIBRARY", ""),
        ("#if defined(A) && !defined(B)", "-DA -DB", "-DA"),
        ("#define ON(x) (x > 1)\n#if ON(LEVEL)", "-DLEVEL=1", "-DLEVEL=2"),
        ("#if __CUDACC_VER_MAJOR__ < OLD", "-DOLD=11", "-DOLD=99"),
        (
            "#include <climits>\n#if CUDART_VERSION < OLD || INT_MAX < 9",
            "-DOLD=11000",
            "-DOLD=99000",
        ),
        ("#if 0\n#elif TEST", "-DTEST=0", "-DTEST"),
    ],
)
def test_an_if_decides_what_a_named_file_holds(notebook, condition, hiding, showing):
    function = "int g() { return 7; }"
    Path("main.cu").write_text(prints("g()", "int g();"))
    Path("g.cu").write_text(f"{function}\n{condition}\nint main() {{}}\n#endif")
    assert notebook.ok(f"%cuda_run main.cu g.cu {hiding}").stdout.endswith("g.cu\n7\n")
    assert "Several files" in notebook.fails(f"%cuda_run main.cu g.cu {showing}").error

    Path("main.cu").write_text(prints("g()", f'int g();\n{condition}\n#include "g.cu"\n#endif'))
    Path("g.cu").write_text(function)
    assert notebook.ok(f"%cuda_run main.cu g.cu {hiding}").stdout.endswith("g.cu\n7\n")
    cell = notebook.ok(f"%cuda_run main.cu g.cu {showing}")
    assert cell.stdout.endswith("main.cu\n7\n") and "g.cu is not compiled by itself" in cell.text
