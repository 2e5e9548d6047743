"""What the user docs of commit 8b22589 showed, and what it stored. Never edit the lists."""

import inspect
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.programs import ANSWER, VECTOR_ADD, main
from support.terminal import command, shell
from support.tools import need

import nvcc_plugin
from nvcc_plugin.common.helper import parse

STORED = Path(__file__).with_name("stored")

OPTIONS = (
    *("--module m", "--interactive", "--trace", "--trace --kernel a b", "--no-checks"),
    "--inout x y",
)
RUN_KEYWORDS = """source main cwd target compiler_args arch args stdin stdin_file timeout inputs
    outputs inout timeit profile profiler profiler_args trace kernels sanitize no_checks show
    launcher force verbose check"""
LOAD_KEYWORDS = "source cwd target compiler_args arch no_checks force"
FIELDS = {
    "": "output returncode failure target binary kernels timing profile listing findings trace "
    "arrays notices",
    "profile": "kernels lines advice metrics activities report",
}
MODULE = """%%cuda --module m
__constant__ float taps[2];
__global__ void scale(const float* x, float* y, float k, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = k * x[threadIdx.x] + taps[0];
}
template <class T, int N> __global__ void fill(T* y) { y[threadIdx.x] = N; }
extern "C" void solve(const float* x, float* y, int n) { scale<<<1, 32>>>(x, y, 3, n); }
"""

pytestmark = pytest.mark.usefixtures("on_cpu")


def test_the_public_names_and_keywords():
    assert {"run", "load", "compare", "CudaWarning", "Module"} <= set(nvcc_plugin.__all__)
    for function, keywords in ((nvcc_plugin.run, RUN_KEYWORDS), (nvcc_plugin.load, LOAD_KEYWORDS)):
        assert set(keywords.split()) <= set(inspect.signature(function).parameters)


def test_each_new_option_has_an_effect():
    assert len({parse("cuda", line) for line in ("", *OPTIONS)}) == len(OPTIONS) + 1


def test_a_result(folder):
    result = nvcc_plugin.run(source=VECTOR_ADD, timeit=True, profile=True, trace=True)
    plain = json.loads(json.dumps(result.to_dict()))
    for part, names in FIELDS.items():
        assert set(names.split()) <= set(plain[part] if part else plain)
    (row,) = result.kernels
    assert (row.name, row.grid, row.block) == ("add", (1, 1, 1), (4, 1, 1)) and row.median_seconds


def test_a_failure_holds_its_result(folder):
    with pytest.raises(nvcc_plugin.CudaError) as raised:
        nvcc_plugin.run(source=main('puts("said"); return 3;'))
    assert (raised.value.result.output, raised.value.result.returncode) == ("said\n", 3)


def test_a_module(notebook):
    notebook.ok(MODULE)
    m, x, y = notebook.variables["m"], np.ones(4, "f4"), np.zeros(4, "f4")
    m.variables["taps"] = np.array([1, 0], "f4")
    m.scale[1, 4](x, y, 2.0, n=4)
    assert (y == 3).all() and m.variables["taps"][0] == 1 and m.wait
    m.solve(x, y, 4)
    assert (y == 4).all()
    m["fill<float, 7>"][1, 4](y)
    assert (y == 7).all()
    launch = m.scale[1, 4]
    assert launch.time(x, y, 2.0, 4).median_seconds and not launch.sanitize(x, y, 2.0, 4)
    (row,) = nvcc_plugin.compare({"one": launch}, x, y, 2.0, 4, expect={"y": 2 * x + 1}).rows
    assert (row.correct, row.max_error, row.problem) == (True, 0, None) and row.seconds


def test_the_command(folder):
    Path("a.cu").write_text(ANSWER)
    assert json.loads(command("run", "a.cu", "--json").stdout)["output"] == "answer=42\n"
    assert command("run", "a.cu", "--", "1", "3").returncode == 1
    statuses = [command(*words).returncode for words in (["info"], ["cache"], ["report"])]
    assert statuses == [0, 0, 2]


def test_a_program_with_version_1_of_the_stand_ins_section(folder):
    """The stored section is what that release wrote for `nvcc answer.cu`, but for the folder."""
    Path("answer.cu").write_bytes((STORED / "answer.txt").read_bytes())
    marks = (STORED / "section.txt").read_text().replace("FOLDER", str(folder))
    Path("section").write_text(marks.replace("\n", "\0"))
    shell("nvcc answer.cu -o answer")
    update = [need("objcopy"), "--update-section", ".nvcc_plugin=section", "answer"]
    subprocess.run(update, check=True)
    assert "answer.cu:2" in shell("compute-sanitizer ./answer 2").stdout
    assert "times_seven" in shell("nvprof ./answer").stderr
    assert "has changed" in shell("echo >> answer.cu; ncu ./answer", 2).stderr
