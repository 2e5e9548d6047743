"""Links that g++ makes, as in many a Makefile."""

import pytest
from support.programs import ANSWER, prints
from support.terminal import shell

pytestmark = pytest.mark.usefixtures("on_cpu")


@pytest.fixture(autouse=True)
def sources(folder):
    (folder / "a.cu").write_text(ANSWER)
    (folder / "b.cu").write_text(ANSWER.replace("int main(", "int begin("))
    (folder / "m.cpp").write_text(
        "int begin(int, char**);\nint main(int n, char** v) { return begin(n, v); }"
    )
    (folder / "plain.c").write_text(prints(5))


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "line",
    [
        "nvcc -c b.cu; g++ m.cpp b.o -L/usr/local/cuda/lib64 -lcudart -lcublas -Wl,-rpath,/x",
        "nvcc -c a.cu; gcc a.o -no-pie",
        "nvcc -c a.cu; echo a.o > list; g++ @list -lcudart_static -ldl -lrt -pthread",
        "nvcc -lib b.cu -o libb.a; g++ m.cpp -L. -lb -lcudart",
        "nvcc -dc a.cu; nvcc -dlink a.o -o d.o; g++ a.o d.o -lcudadevrt -lcudart -fopenmp",
    ],
)
def test_the_program_runs_and_is_checked(line):
    built = shell(f"{line}; ./a.out")
    assert built.stdout.endswith("answer=42\n") and not built.stderr
    assert "out-of-bounds read" in shell("./a.out 2").stderr


@pytest.mark.slow
def test_other_links_are_the_real_linkers():
    assert shell("gcc plain.c; ./a.out; ld --version").stdout.startswith("5\nGNU")
    assert "cannot find -lcuriosity" in shell("gcc plain.c -lcuriosity", 1).stderr
    said = shell("nvcc -c b.cu; g++ b.o", 1).stderr
    assert "no main function" in said and "__tsan" not in said


@pytest.mark.slow
def test_a_link_that_passes_the_stand_in_by_names_the_cure():
    assert "Link it with nvcc" in shell("nvcc -c a.cu; PATH=${PATH#*:} g++ a.o", 1).stderr
