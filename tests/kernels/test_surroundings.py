"""A module works whatever else its process does, and a wrong use never shows our traceback."""

import subprocess
import sys

import numpy as np
import pytest

import nvcc_plugin
from nvcc_plugin.kernels.child.worker import Worker

SOURCE = """#include <cstdio>
__device__ int calls, table[4];
__global__ void put(float* x) { *x = ++calls; }
extern "C" int count() { static int n; printf("."); return ++n; }
"""
SCRIPTS = {
    "a default time-out": (
        "socket.setdefaulttimeout(60); m.count(); time.sleep(0.2); print(m.count())",
        "..2",
    ),
    "a fork that exits": (
        "m.count(); sys.stdout.flush(); os.fork() or sys.exit(); os.wait(); print(m.count())",
        "..2",
    ),
    "many open files": (
        "resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))\n"
        "held = [open(os.devnull) for _ in range(1100)]; m.put[1, 1](None)",
        "Kernel `put` failed",
    ),
    "a limit on files' sizes": (
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)); m.count()",
        "The process that makes the module's calls could not start: File too large.",
    ),
}


@pytest.fixture
def m():
    return nvcc_plugin.load(source=SOURCE, target="cpu")


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", SCRIPTS)
def test_it_works_beside(case):
    lines, expected = SCRIPTS[case]
    script = f"""import os, resource, socket, sys, time, nvcc_plugin
m = nvcc_plugin.load(source={SOURCE!r}, target="cpu")
try: exec({lines!r})
except nvcc_plugin.CudaError as error: print(error)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout[: len(expected)], done.stderr) == (expected, "")


def test_printing_calls_leave_it_to_the_stream_when_to_send(m, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "flush", lambda: pytest.fail("A call flushed."))
        m.count()
    assert capsys.readouterr().out == "."


def test_only_a_variable_that_changed_comes_back(m, monkeypatch):
    x, served, serve = np.zeros(1, "float32"), [], Worker.serve
    m.variables["table"] = [1, 2, 3, 4]
    m.put[1, 1](x)
    monkeypatch.setattr(Worker, "serve", lambda *each: served.append(serve(*each)) or served[-1])
    m.count(), m.put[1, 1](x)
    m.variables["calls"] = 1
    m.put[1, 1](x)
    assert [len(each.variables) for each in served] == [0, 1, 1]
    assert (m.variables["calls"], m.variables["table"].tolist()) == (2, [1, 2, 3, 4])


@pytest.mark.parametrize("key", [1, (1, 32), [], None, slice(2)])
def test_a_module_takes_only_names(m, key):
    with pytest.raises(TypeError, match=r'a name in brackets, as in module\["put"\]'):
        m[key]
    with pytest.raises(KeyError, match="There is no variable"):
        m.variables[key]


@pytest.mark.parametrize("given", [{"rtol": "1e-3"}, {"atol": -1}, {"atol": float("nan")}])
def test_a_tolerance_is_a_number(m, given):
    with pytest.raises(ValueError, match=r"[ar]tol takes a number"):
        nvcc_plugin.compare({"put": m.put[1, 1]}, np.zeros(1, "float32"), **given)


def test_a_tensor_with_no_memory_is_refused(m):
    torch = pytest.importorskip("torch")
    for transform in (torch.vmap, torch.func.grad, torch.func.functionalize):
        with pytest.raises(ValueError, match=r"`float\* x` takes a tensor that has memory"):
            transform(m.put[1, 1])(torch.zeros(2, 2))
