"""A mistake of ours must not stop a cell that plain nvcc would run."""

import os
import shutil
from pathlib import Path

import pytest
from support.fakes import script
from support.programs import main, prints
from support.terminal import command, shell
from support.tools import need

import nvcc_plugin
from nvcc_plugin import process
from nvcc_plugin.targets.gpu import compatibility, launch_guard, split_compile
from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.nvcc import find_nvcc

KERNEL = "__global__ void k(int* p) { *p = 1; }"
COUNTS_RUNS = main('fputs("x", fopen("runs", "a")); puts("42");', KERNEL)

STEPS = (
    *("preprocess host", "cudafe++", "preprocess device", "cicc"),
    *("ptxas", "fatbinary", "compile host"),
)
BREAKAGES = {
    "refuses": 'echo "error: unknown option"; exit 1',
    "crashes": "kill -SEGV $$",
    "makes nothing": "exit 0",
    "is absent": None,
}


@pytest.fixture(autouse=True)
def for_a_gpu(monkeypatch):
    need("nvcc")
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", "gpu")


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(tmp_path / "cache"))


def commands(cell):
    return [line for line in cell.stdout.splitlines() if line.startswith("$ ")]


def break_step(monkeypatch, tmp_path, step, how):
    tool = tmp_path / "broken"
    if BREAKAGES[how]:
        script(tool, BREAKAGES[how])
    real = split_compile.read_plan

    def read_plan(*arguments):
        plan = real(*arguments)
        return plan._replace(steps={**plan.steps, step: [str(tool), *plan.steps[step][1:]]})

    monkeypatch.setattr(split_compile, "read_plan", read_plan)
    return tool


@pytest.mark.parametrize(
    ("step", "how"),
    [
        pytest.param(step, how, marks=() if (n + m) % 4 == 0 else pytest.mark.slow)
        for n, step in enumerate(STEPS)
        for m, how in enumerate(BREAKAGES)
    ],
)
def test_a_broken_step_gives_plain_nvccs_result(notebook, monkeypatch, tmp_path, step, how):
    tool = break_step(monkeypatch, tmp_path, step, how)
    cell = notebook.ok(f"%%cuda -v\n{COUNTS_RUNS}")
    assert str(tool) in cell.stdout and cell.stdout.endswith("\n42\n") and not cell.stderr
    assert Path("runs").read_text() == "x"


@pytest.mark.slow
@pytest.mark.parametrize("how", BREAKAGES)
def test_it_may_also_break_once_headers_are_precompiled(notebook, monkeypatch, tmp_path, how):
    break_step(monkeypatch, tmp_path, "compile host", how)
    for number in range(3):
        assert notebook.ok(f"%%cuda\n{prints(number)}").stdout == f"{number}\n"


def test_a_broken_step_still_gives_the_sources_own_error(notebook, monkeypatch, tmp_path):
    break_step(monkeypatch, tmp_path, "cudafe++", "crashes")
    assert 'line 2: error: identifier "nope"' in notebook.fails("%%cuda\nint a = nope;").error


def test_an_ordinary_error_is_compiled_only_once(notebook):
    cell = notebook.fails("%%cuda -v\nint a = nope;")
    assert "line 2" in cell.error and "by itself" not in cell.stdout


@pytest.mark.slow
def test_a_forced_header_that_breaks_is_left_out(notebook, monkeypatch, tmp_path):
    (tmp_path / "library_fetches.h").write_text("#error ours")
    monkeypatch.setattr(compatibility, "HEADERS_DIR", tmp_path)
    source = prints("THRUST_MAJOR_VERSION > 0 + cudaSuccess", "#include <thrust/version.h>")
    assert notebook.ok(f"%%cuda\n{source}").stdout == "1\n"


@pytest.mark.parametrize(
    ("addition", "step"),
    [
        ("#error ours", "built"),
        pytest.param("void absent(); int x = (absent(), 0);", "linked", marks=pytest.mark.slow),
    ],
)
def test_a_broken_guard_is_left_out_with_one_line(
    notebook, monkeypatch, tmp_path, own_cache, addition, step
):
    guard = shutil.copytree(launch_guard._GUARD_DIR, tmp_path / "guard")
    (guard / "broken.cpp").write_text(addition)
    monkeypatch.setattr(launch_guard, "_GUARD_DIR", guard)
    for runs in ("x", "xx"):
        cell = notebook.ok(f"%%cuda\n{COUNTS_RUNS}")
        (line,) = cell.stderr.splitlines()
        assert cell.stdout == "42\n" and Path("runs").read_text() == runs
        assert f"could not be {step}" in line and "failed launches" in line


def test_a_program_that_clashes_with_the_guard_runs_without_it(notebook):
    source = prints(7, 'extern "C" int __wrap_cudaMalloc() { return 0; }')
    cell = notebook.ok(f"%%cuda\n{source}")
    assert cell.stdout == "7\n" and "could not be linked" in cell.stderr
    Path("a.cu").write_text(source)
    assert "could not be linked" in shell("nvcc a.cu && ./a.out | grep 7").stdout


@pytest.mark.parametrize(
    ("statement", "is_guards"),
    [
        ("nvcc_plugin::events::launched(*(nvcc_plugin::events::Launch*)8, 0);", True),
        ("*(volatile int*)8 = 0;", False),
        ("puts((char*)8);", False),
    ],
)
def test_only_a_crash_inside_the_guard_suggests_plain(notebook, statement, is_guards):
    declarations = """namespace nvcc_plugin { namespace events {
        struct Launch; void launched(const Launch&, long long); } }"""
    source = main(f'fputs("x", stdout); {statement}', declarations)
    cell = notebook.fails(f"%%cuda\n{source}")
    assert "SIGSEGV" in cell.error and ("--plain" in cell.error) == is_guards
    assert cell.stdout.strip() == "x"


@pytest.mark.parametrize(
    ("setting", "option"),
    [("", "--plain"), ("%config CudaMagics.plain = True", ""), ("%env NVCC_PLUGIN_PLAIN=1", "")],
)
def test_plain_is_one_ordinary_command(notebook, monkeypatch, setting, option):
    monkeypatch.setenv("NVCC_PLUGIN_PLAIN", "")
    notebook.ok(f"%%cuda\n{prints(0)}")  # The tools have now been asked about themselves.
    notebook.ok(setting)
    notebook.ok("%%cuda -n f.cu\nint f() { return 42; }")
    notebook.ok(f"%%cuda -n main.cu\n{prints('f()', 'int f();')}")
    cell = notebook.ok(f"%cuda_run -v {option}")
    nvcc, _program = commands(cell)
    words = nvcc.split()[2:]
    flags = {word.partition("=")[0] for word in words if word.startswith("-")}
    assert words[:2] == ["src/main.cu", "src/f.cu"] and flags == {"-arch", "-I", "-L", "-o"}
    assert cell.stdout.endswith("\n42\n") and b"__wrap_" not in Path("result.out").read_bytes()


def test_plain_from_python_the_command_and_the_stand_in(folder, monkeypatch):
    Path("a.cu").write_text(prints(5, "#include <notebook.h>"))
    result = nvcc_plugin.run("a.cu", plain=True)
    assert result.output == "5\n" and b"__wrap_" not in result.binary.read_bytes()
    assert "--wrap" not in command("run", "a.cu", "--plain", "-v").stdout
    monkeypatch.setenv("NVCC_PLUGIN_PLAIN", "1")
    assert b"__wrap_" in nvcc_plugin.run("a.cu", plain=False).binary.read_bytes()
    assert shell("nvcc a.cu && ./a.out").stdout == "5\n"
    assert b"__wrap_" not in Path("a.out").read_bytes()


@pytest.fixture
def old_nvcc(tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    body = f'[ "$1" = --version ] && echo "release 11.5" || exec {need("nvcc")} "$@"'
    monkeypatch.setenv("PATH", str(tmp_path / "old"), prepend=os.pathsep)
    return script(tmp_path / "old/nvcc", body)


def test_an_old_nvcc_is_passed_over(old_nvcc):
    assert "11.5" in process.capture(process.Command(["nvcc", "--version"])).stdout
    assert find_nvcc(Machine()).major > 11


def test_an_old_nvcc_that_is_the_only_one_builds_plainly(notebook, old_nvcc, monkeypatch):
    monkeypatch.setattr("nvcc_plugin.toolchain.search.find_all", lambda name: [old_nvcc])
    cell = notebook.ok(f"%%cuda -v\n{prints(3, KERNEL)}")
    assert cell.stdout.endswith("\n3\n") and "--wrap" not in cell.stdout
    assert "nvcc 11.5 is older" in cell.stderr
