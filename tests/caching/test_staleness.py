"""A stale result is worse than a slow one."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from support.fakes import script
from support.programs import main, prints
from support.tools import need

from nvcc_plugin.build import dependencies
from nvcc_plugin.cache.location import cache_root

pytestmark = pytest.mark.usefixtures("either_build")


def output(notebook, source, options=""):
    return notebook.ok(f"%%cuda {options}\n{source}").stdout.strip()


def commands(cell):
    return [line for line in cell.stdout.splitlines() if line.startswith("$ ")]


def rewrite_unnoticed(path, text):
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_an_unchanged_cell_only_runs_unless_forced(notebook):
    notebook.ok(f"%%cuda\n{prints(1)}")
    assert len(commands(notebook.ok(f"%%cuda -v\n{prints(1)}"))) == 1
    assert len(commands(notebook.ok(f"%%cuda -v --force\n{prints(1)}"))) > 2


def test_only_the_edited_file_is_compiled(notebook):
    notebook.ok("%%cuda -n steady.cu\nint steady() { return 1; }")
    for value in (1, 2):
        notebook.ok(f"%%cuda -n edited.cu\n{prints(f'steady() + {value}', 'int steady();')}")
        cell = notebook.ok("%cuda_run -v")
    assert cell.stdout.endswith("\n3\n")
    assert not [command for command in commands(cell) if "steady.cu" in command]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("option", ["-I", "-isystem"])
def test_a_header_changed_at_the_same_size_and_time(notebook, tmp_path, option):
    header = tmp_path / "n.h"
    header.write_text("#define N 1")
    source = prints("N", "#include <n.h>")
    assert output(notebook, source, f"{option} {tmp_path}") == "1"
    rewrite_unnoticed(header, "#define N 2")
    assert output(notebook, source, f"{option} {tmp_path}") == "2"


def test_a_new_header_that_shadows_an_old_one(notebook):
    Path("n.h").write_text("#define N 1")
    source = prints("N", '#include "n.h"')
    assert output(notebook, source) == "1"
    Path("src/n.h").write_text("#define N 2")
    assert output(notebook, source) == "2"


def test_a_new_header_that_shadows_a_system_one(notebook):
    source = prints("N", "#include <sysexits.h>\n#ifndef N\n#define N 1\n#endif")
    assert output(notebook, source) == "1"
    Path("sysexits.h").write_text("#define N 2")
    assert output(notebook, source) == "2"


def test_a_header_that_was_sought_and_now_exists(notebook):
    source = prints("N", '#if __has_include("x/y.h")\n#define N 2\n#else\n#define N 1\n#endif')
    assert output(notebook, source) == "1"
    Path("x").mkdir()
    Path("x/y.h").write_text("")
    assert output(notebook, source) == "2"


def test_a_header_named_by_a_macro(notebook):
    source = prints("N", '#define NAME "n.h"\n#include NAME')
    for value in "12":
        Path("n.h").write_text(f"#define N {value}")
        assert output(notebook, source) == value


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "options", ["-L. -lanswer", "libanswer.a", "answer.o", "-Xlinker -L,.,-l,answer"]
)
def test_a_changed_library_or_object(notebook, options):
    for value in "12":
        Path("answer.c").write_text(f"int answer() {{ return {value}; }}")
        subprocess.run(["gcc", "-c", "answer.c"], check=True)
        subprocess.run(["ar", "rcs", "libanswer.a", "answer.o"], check=True)
        assert output(notebook, prints("answer()", 'extern "C" int answer();'), options) == value


@pytest.mark.slow
def test_a_changed_compiler(notebook, tmp_path):
    for value in "12":
        compiler = script(tmp_path / "g++", f'exec {need("g++")} -DN={value} "$@"')
        assert output(notebook, prints("N"), f"-ccbin {compiler}") == value


@pytest.mark.slow
def test_a_changed_environment(notebook, tmp_path, monkeypatch):
    for value in "12":
        (tmp_path / value).mkdir()
        (tmp_path / value / "n.h").write_text(f"#define N {value}")
    for value in "12":
        monkeypatch.setenv("CPATH", str(tmp_path / value))
        assert output(notebook, prints("N", "#include <n.h>")) == value


@pytest.mark.slow
def test_the_time_of_the_build(notebook, tmp_path, monkeypatch):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/when.h").write_text("#define WHEN __TIME__")
    monkeypatch.setenv("CPATH", str(tmp_path / "include"))
    source = main("puts(WHEN);", '#include "when.h"')
    first = output(notebook, source)
    time.sleep(1)
    assert output(notebook, source) != first


def test_a_truncated_entry_is_built_again(notebook):
    notebook.ok(f"%%cuda --result r\n{prints(77, '// ' + str(notebook.folder))}")
    binary = notebook.variables["r"].binary
    assert binary.is_relative_to(cache_root())
    os.truncate(binary, 100)
    assert output(notebook, prints(77, f"// {notebook.folder}")) == "77"


@pytest.mark.slow
@pytest.mark.parametrize("options", ["-optf flags.txt", "-Xcompiler @flags.txt"])
def test_a_changed_file_of_flags(notebook, options):
    for value in "12":
        Path("flags.txt").write_text(f"-DN={value}")
        assert output(notebook, prints("N"), options) == value


def test_flags_from_the_environment_count_as_the_users(notebook, monkeypatch):
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-Ifirst -Isecond -rdc=true -arch=sm_80")
    source = prints("N", "#include <n.h>\n__global__ void k() {}")
    for name, value in (("second", "1"), ("first", "2")):
        Path(name).mkdir()
        Path(name, "n.h").write_text(f"#define N {value}")
        cell = notebook.ok(f"%%cuda\n{source}")
        assert (cell.stdout, cell.stderr) == (f"{value}\n", "")


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("sought", ['"new.h"', "NAME"])
def test_a_header_sought_by_a_forced_header(notebook, sought):
    test = f"#if __has_include({sought})\n#define N 2\n#else\n#define N 1\n#endif"
    Path("pre.h").write_text(f'#define NAME "new.h"\n{test}')
    assert output(notebook, prints("N"), "-include pre.h") == "1"
    Path("new.h").write_text("")
    assert output(notebook, prints("N"), "-include pre.h") == "2"


def test_a_file_that_the_assembler_embeds(notebook):
    embed = r'asm(".data\n.global data\ndata: .incbin \"data\"\n.text"); extern "C" char data[];'
    for value in "12":
        Path("data").write_text(value)
        assert output(notebook, main("putchar(*data);", embed)) == value


def test_an_mpi_wrapper_that_failed_is_asked_again(notebook, tmp_path, monkeypatch):
    Path("mpi.h").write_text("#ifndef N\n#define N 1\n#endif")
    script(tmp_path / "mpicxx", '[ -n "$MPI_WORKS" ] && echo g++ -DN=2')
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    source = prints("N", "#include <mpi.h>")
    assert output(notebook, source) == "1"
    monkeypatch.setenv("MPI_WORKS", "yes")
    assert output(notebook, source) == "2"


def build_answer(value):
    Path("answer.c").write_text(f"int answer() {{ return {value}; }}")
    subprocess.run(["gcc", "-c", "answer.c", "-o", "parts/answer.o"], check=True)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("options", ["-L. -lthin", "libthin.a", "-L. -lscript"])
def test_a_member_of_a_thin_archive(notebook, options):
    Path("parts").mkdir()
    Path("libscript.a").write_text("INPUT(libthin.a)")
    build_answer(1)
    subprocess.run(["ar", "rcsT", "libthin.a", "parts/answer.o"], check=True)
    for value in "12":
        build_answer(value)
        source = prints("answer()", 'extern "C" int answer();')
        assert output(notebook, source, f"{options} -c -nodlink") == value  # nvlink reads none.


@pytest.mark.parametrize("include", ['#include "n.h"', '#define NAME "n.h"\n#include NAME'])
def test_a_header_saved_during_a_build_where_the_files_clock_is_behind(
    notebook, monkeypatch, include
):
    real_time, real_compiled = time.time_ns, dependencies.compiled
    monkeypatch.setattr(time, "time_ns", lambda: real_time() + 600 * 10**9)

    def saving_first(*arguments):
        Path("n.h").write_text("#define N 2")
        return real_compiled(*arguments)

    Path("n.h").write_text("#define N 1")
    with monkeypatch.context() as during:
        for module in ("gpu.unit_compile", "cpu.objects"):
            during.setattr(f"nvcc_plugin.targets.{module}.compiled", saving_first)
        notebook.ok(f"%%cuda\n{prints('N', include)}")
    assert output(notebook, prints("N", include)) == "2"
