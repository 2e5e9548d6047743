"""nvcc_plugin.run."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
from support.programs import ECHO, VECTOR_ADD, VECTOR_ADD_OUTPUT, main, prints

import nvcc_plugin
from nvcc_plugin import CudaError

pytestmark = pytest.mark.usefixtures("folder", "on_cpu")

HALVE = """#include <notebook.h>
__global__ void halve(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] / 2; }
int main() {
  auto x = nb::input<float>("x");
  auto y = nb::output<float>("y", {3});
  halve<<<1, 3>>>(x.data(), y.data());
}"""
OVERRUN = VECTOR_ADD.replace("<<<1, 4>>>", "<<<1, 5>>>")


def test_files_run_in_silence_and_leave_nothing(folder, capfd, either_device):
    (folder / "main.cu").write_text(prints("twice(21)", "int twice(int);"))
    (folder / "twice.cpp").write_text("int twice(int x) { return 2 * x; }")
    result = nvcc_plugin.run("main.cu", folder / "twice.cpp")
    assert (result.output, result.returncode, result.target) == ("42\n", 0, either_device)
    assert capfd.readouterr() == ("", "")
    assert sorted(path.name for path in folder.iterdir()) == ["main.cu", "twice.cpp"]


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("keywords", "expected"),
    [
        ({"args": "a 'b c'"}, "[a][b c]"),
        ({"args": ["a b", 1000, "#"]}, "[a b][1000][#]"),
        ({"args": [1], "profiler": nvcc_plugin.Profiler.NSYS}, "[1]"),
        ({"stdin": "5\n\\n"}, "5\n\\n"),
        ({"stdin": "é".encode()}, "é"),
    ],
)
def test_arguments_and_input_arrive_as_given(keywords, expected):
    assert nvcc_plugin.run(source=ECHO, **keywords).output == expected


def test_arrays_come_back_and_the_result_is_json(either_device):
    x = numpy.array([2, numpy.inf, 6], "f4")
    result = nvcc_plugin.run(source=HALVE, inputs={"x": x}, outputs=["y"])
    assert result.arrays["y"].tolist() == [1, numpy.inf, 3]
    plain = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert plain["arrays"] == {"y": [1, "inf", 3]}
    assert plain["kernels"][0]["block"] == [3, 1, 1]


@pytest.mark.slow
def test_every_report_is_in_the_result(folder):
    result = nvcc_plugin.run(source=VECTOR_ADD, timeit=True, profile=True, sanitize=True)
    plain = json.loads(json.dumps(result.to_dict()))
    assert plain["output"] == VECTOR_ADD_OUTPUT
    assert plain["timing"]["best_seconds"] <= plain["timing"]["worst_seconds"]
    assert plain["profile"]["kernels"][0]["global_load_sectors"] == 1
    assert not list(folder.iterdir())


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"source": "int main() {\n  return nope;\n}"}, ["line 2: error", "nope"]),
        ({"source": "int f();"}, ["no main function in the source"]),
        ({"source": main('puts("last words"); return 3;')}, ["exit code 3", "last words"]),
        ({"source": main("pause();"), "timeout": 0.5}, ["timed out after 0.5 s (timeout=)"]),
        ({"source": OVERRUN, "sanitize": True}, ["sanitize=True found 2 errors", "line 2"]),
        ({"source": VECTOR_ADD.replace("1, 4>", "1, 4000>")}, ["`add` was not launched"]),
    ],
)
def test_a_failure_raises_unless_it_is_not_checked(keywords, words):
    with pytest.raises(CudaError) as caught:
        nvcc_plugin.run(**keywords)
    message = str(caught.value)
    assert all(each in message for each in words), message
    assert "%" not in message and "cell" not in message
    assert nvcc_plugin.run(**keywords, check=False).failure == caught.value.result.failure
    assert caught.value.result.failure


def test_warnings_are_kept():
    result = nvcc_plugin.run(source=main("cudaFree(argv);", '#warning "mind this"'))
    assert ["mind this" in each for each in result.notices] == [True, False]
    assert "cudaFree failed" in result.notices[1]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"target": "tpu"}, "target"),
        ({"timeout": -1}, "above 0"),
        ({"arch": "ampere"}, "sm_75"),
        ({"args": 5}, "args"),
        ({"args": ["a\0"]}, "NUL"),
        ({"inputs": ["x"]}, "mapping"),
        ({"cwd": "gone"}, "no folder"),
        ({"outputs": ["../y"]}, "cannot be called"),
        ({"stdin": "a", "stdin_file": "b"}, "not both"),
        ({"trace": True, "show": "ptx"}, "nothing for trace"),
    ],
)
def test_a_senseless_keyword_always_raises(keywords, words):
    with pytest.raises(CudaError, match=words):
        nvcc_plugin.run(source=ECHO, check=False, **keywords)


def test_one_of_several_mains_is_picked(folder):
    for number in (1, 2):
        (folder / f"{number}.cu").write_text(prints(number))
    assert "main=" in nvcc_plugin.run("*.cu", check=False).failure
    assert nvcc_plugin.run("*.cu", main="2.cu").output == "2\n"


def test_source_text_sees_the_folders_headers_and_the_architecture(folder):
    (folder / "n.h").write_text("#define N 1")
    source = """#include <cstdio>
        #include "n.h"
        __global__ void k() {
        #ifdef __CUDA_ARCH__
          printf("%d", __CUDA_ARCH__ + N);
        #endif
        }
        int main() { k<<<1, 1>>>(); }"""
    assert nvcc_plugin.run(source=source, arch="8.0").output == "801"
    (folder / "n.h").write_text("#define N 2")
    assert nvcc_plugin.run(source=source, arch="8.0").output == "802"


def test_threads_keep_their_runs_apart():
    def run(number):
        return nvcc_plugin.run(source=ECHO + "\n" * (number % 3), args=[number], stdin="!").output

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(24))) == [f"[{number}]!" for number in range(24)]


def test_a_launcher_leaves_nothing_either(folder):
    assert nvcc_plugin.run(source=VECTOR_ADD, launcher="env").output == VECTOR_ADD_OUTPUT
    assert not list(folder.iterdir())


def test_ipython_is_never_imported():
    code = f"import sys, nvcc_plugin; nvcc_plugin.run(source={ECHO!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "nvcc_plugin.api" in modules and not {"IPython", "traitlets"} & set(modules)


def test_a_name_that_looks_like_a_pattern_means_its_own_file(folder):
    (folder / "sub").mkdir()
    for number, name in enumerate(("hw1.cu", "hw[1].cu")):
        (folder / "sub" / name).write_text(prints(number))
    assert nvcc_plugin.run("hw[1].cu", cwd="sub").output == "1\n"


def test_long_output_is_whole_or_said_not_to_be(monkeypatch):
    source = main("for (int i = 0; i < 1000000; ++i) putchar(97);")
    assert nvcc_plugin.run(source=source).output == "a" * 1000000
    monkeypatch.setattr("nvcc_plugin.program.runner.LONG_HEAD_BYTES", 1000)
    assert "bytes of the output were left out" in nvcc_plugin.run(source=source).notices[0]


def test_no_checks_turns_off_the_checks_that_need_no_flag():
    assert {each.severity for each in nvcc_plugin.run(source=OVERRUN).findings} == {"warning"}
    assert nvcc_plugin.run(source=OVERRUN, no_checks=True).findings == ()
