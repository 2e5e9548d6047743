"""The nvcc-plugin command."""

import json
import subprocess

import numpy
import pytest
from support.programs import ANSWER, ECHO, main
from support.terminal import COMMAND, command

pytestmark = pytest.mark.usefixtures("folder", "on_cpu")


@pytest.fixture(autouse=True)
def sources(folder):
    (folder / "a.cu").write_text(ANSWER)
    (folder / "echo.cu").write_text(ECHO)
    (folder / "bad.cu").write_text('#include "gone.h"\n')


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("words", "status", "stdout", "stderr"),
    [
        ("run a.cu -O2", 0, "answer=42\n", ""),
        ("run a.cu -- 2000", 1, "answer=6\n", "`times_seven` was not launched"),
        ("run a.cu -- 1 7", 1, "answer=42\n", "exit code 7"),
        ("run a.cu --sanitize --args 2", 1, "answer=42\n", "out-of-bounds write"),
        ("run bad.cu", 1, "", "add its folder with -I"),
        ("run a.cu --sanitise", 2, "", "Did you mean --sanitize"),
        ("run gone.cu", 2, "", "There is no file gone.cu"),
        ("run a.cu 2048 --no-raise-error", 2, "", "arguments go after --"),
        ("run", 2, "", "Name a source file"),
        ("walk", 2, "", "There is no command 'walk'"),
        ("report", 2, "", "usage: nvcc-plugin report"),
        ("exec", 2, "", "usage: nvcc-plugin exec"),
        ("exec no-such-command", 127, "", "no-such-command"),
        ("exec false", 1, "", ""),
    ],
)
def test_the_exit_status_and_where_each_line_goes(words, status, stdout, stderr):
    done = command(*words.split())
    assert (done.returncode, done.stdout) == (status, stdout), done.stderr
    assert stderr in done.stderr and bool(stderr) == bool(done.stderr)
    assert "%cuda" not in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("file", "status", "output"), [("a.cu", 0, "answer=42\n"), ("bad.cu", 1, "")]
)
def test_json_is_all_of_standard_output(file, status, output):
    done = command("run", file, "--json", "--verbose")
    result = json.loads(done.stdout)
    assert (done.returncode, result["output"], bool(result["failure"])) == (status, output, status)


@pytest.mark.parametrize("options", [[], ["-t"]])
def test_standard_input_and_arguments_reach_the_program(options):
    done = command("run", "echo.cu", *options, "--args", "a 'b c'", "--", "-t", "d e", stdin="5\n")
    assert done.stdout.startswith("[a][b c][-t][d e]5\n"), done.stderr
    assert ("The whole process" in done.stdout) == bool(options)


def test_arrays_are_npy_files(folder):
    (folder / "n.cu").write_text("""#include <notebook.h>
        __global__ void copy(const long* x, long* y) { *y = *x + 1; }
        int main() {
          copy<<<1, 1>>>(nb::input<long>("x").data(), nb::output<long>("y", {1}).data());
        }""")
    assert "x.npy" in command("run", "n.cu", "--in", "x", "--out", "y").stderr
    assert "--inout x reads x.npy" in command("run", "n.cu", "--inout", "x").stderr
    numpy.save("x.npy", numpy.array([41]))
    assert command("run", "n.cu", "--in", "x", "--out", "y").returncode == 0
    assert numpy.load("y.npy").tolist() == [42]


def test_info_and_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(tmp_path / "cache"))
    assert "Programs run on    the CPU (target cpu)" in command("info").stdout
    assert " 0 entries" not in command("cache").stdout
    assert " 0 entries" in command("cache", "--clear").stdout


@pytest.mark.parametrize("words", ["--help", "run --help", "exec -h", "cache -h"])
def test_help(words):
    done = command(*words.split())
    assert done.returncode == 0 and done.stdout.startswith("usage: nvcc-plugin")


def test_each_stream_is_passed_on_whole_and_as_it_is(folder):
    source = main('for (int i = 0; i < 1000000; ++i) putchar(i); fputs("aside", stderr);')
    (folder / "bytes.cu").write_text(source)
    done = subprocess.run([*COMMAND, "run", "bytes.cu"], input=b"", capture_output=True)
    assert (done.stdout, done.stderr) == (bytes(i % 256 for i in range(1000000)), b"aside")


def test_an_idle_pipe_is_not_waited_for():
    with subprocess.Popen([*COMMAND, "run", "a.cu", "--sanitize"], stdin=subprocess.PIPE) as child:
        assert child.wait(200) == 0
