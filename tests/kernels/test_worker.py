"""On the CPU target nothing that a kernel does can harm Python, its arrays or the module."""

import gc
import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from support.processes import eventually, is_running

import nvcc_plugin
from nvcc_plugin import CudaError, CudaWarning

CELL = "%%cuda --module m --target cpu\n__global__ void add(int* x, int n) { x[threadIdx.x] += n; }"
SPIN = """%%cuda --module m --target cpu
#include <cstdio>
__global__ void spin(int* x, unsigned long long steps) {
  for (unsigned long long i = 0; i < steps; ++i) x[i & 1] = x[~i & 1] * 3 + 1;
}
extern "C" void start(int* x, size_t steps) { puts("started"); spin<<<1, 1>>>(x, steps); }
"""


def workers(parent):
    children = " ".join(
        each.read_text() for each in Path(f"/proc/{parent}/task").glob("*/children")
    )
    return [pid for pid in children.split() if Path(f"/proc/{pid}/comm").read_text() == "program\n"]


def reapers():
    for each in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if b"tree.py" in (words := each.read_bytes()):
                yield words.split(b"\0")


def resident_kilobytes(pid):
    return (
        int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 1024
    )


def test_a_failure_changes_nothing(on_cpu_module):
    m, x = on_cpu_module, np.zeros(2, "int32")
    m.variables["taps"] = [0, 4, 0]
    m.count[1, 1](np.zeros(1, "float32"))
    failures = {
        "write_then_fault.*null pointer": lambda: m.write_then_fault[1, 1](x, None),
        r"kernels\.cu:\d+.*n > 0": lambda: m.insist[1, 1](0),
        "wait_for_ever": lambda: m.wait_for_ever[1, 1](x),
        "freed its argument `x`": lambda: m.release(x.view("float32")),
        "SIGSEGV.*device memory": lambda: m.touch_on_the_host(x.view("float32")),
    }
    for cause, call in failures.items():
        with pytest.raises(CudaError, match=f"(?s){cause}"):
            call()
    out = np.zeros(1, "float32")
    m.count[1, 1](out)
    assert (x.tolist(), out[0], m.variables["calls"]) == ([0, 0], 4, 7)


def test_every_call_is_checked_and_names_its_array(on_cpu_module, load_shared):
    x = np.zeros(8, "int32")
    for _ in range(3):
        with pytest.warns(CudaWarning, match=r"(?s)out-of-bounds write.*kernels\.cu.*`x`") as seen:
            on_cpu_module.fill[1, 5](x[:4], 1)
        assert seen[0].filename == __file__
    for _ in range(2):
        with pytest.warns(CudaWarning, match="cudaMemset failed"):
            on_cpu_module.clear_and_reset(x.view("float32"), 400)
    assert x.tolist() == [1, 1, 1, 1, 0, 0, 0, 0]
    with pytest.warns(CudaWarning, match="race"):
        on_cpu_module.count[2, 1](x.view("float32"))


@pytest.mark.filterwarnings("error")
def test_no_checks(load_shared):
    x = np.zeros(4, "int32")
    load_shared("cpu", no_checks=True).fill[1, 5](x, 1)
    assert x.all()


def test_a_fork_gets_a_worker_of_its_own(on_cpu_module):
    x = np.zeros(1, "int32")
    on_cpu_module.fill[1, 1](x, 1)
    if not (child := os.fork()):
        try:
            on_cpu_module.fill[1, 1](x, 42)
            gc.collect()
        finally:
            os._exit(int(x[0]))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 42
    assert eventually(lambda: not any(os.fsencode(str(child)) in each for each in reapers()))
    on_cpu_module.fill[1, 1](x, 3)
    assert x[0] == 3


def test_a_fork_does_not_wait_for_another_threads_call(folder):
    source = """#include <cstdio>
    #include <unistd.h>
    extern "C" int meet(bool waits) {
      if (waits) fclose(fopen("began", "w"));
      while (waits && access("may_end", F_OK)) usleep(1000);
      return 42;
    }"""
    m = nvcc_plugin.load(source=source, cwd=folder, target="cpu")
    waiting = threading.Thread(target=m.meet, args=(True,), daemon=True)
    waiting.start()
    assert eventually((folder / "began").exists)
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(30)
            os._exit(m.meet(False))
        finally:
            os._exit(1)
    status = os.waitpid(child, 0)[1]
    (folder / "may_end").touch()
    waiting.join()
    assert os.waitstatus_to_exitcode(status) == 42


def test_a_worker_that_was_killed_while_idle_is_replaced(load_shared):
    before, m, out = set(workers(os.getpid())), load_shared("cpu"), np.zeros(1, "float32")
    m.count[1, 1](out)
    calls = m.variables["calls"]
    (idle,) = set(workers(os.getpid())) - before
    os.kill(int(idle), signal.SIGKILL)
    os.waitid(os.P_PID, int(idle), os.WEXITED | os.WNOWAIT)
    with pytest.warns(CudaWarning, match="ended after its last call"):
        m.count[1, 1](out)
    assert m.variables["calls"] == calls + 1


def test_an_interrupt_and_the_end_of_the_kernel(kernel):
    kernel.ok(SPIN)
    kernel.ok("import numpy as np; x = np.zeros(2, 'int32')")
    kernel.start("m.start(x, 2**62)")
    kernel.wait_for("started")
    (busy,) = workers(kernel.pid)
    kernel.manager.interrupt_kernel()
    assert kernel.finish().error == "Interrupted. The call was ended."
    assert not is_running(busy)
    assert (
        kernel.ok("before = x.tolist(); m.start(x, 1); before, x.tolist()").value
        == "([0, 0], [1, 0])"
    )
    kernel.start("m.start(x, 2**62)")
    kernel.wait_for("started")
    (busy,) = workers(kernel.pid)
    os.kill(kernel.pid, signal.SIGKILL)
    assert eventually(lambda: not is_running(busy))


@pytest.mark.slow
def test_calls_and_reruns_leave_all_flat(notebook):
    def usage():
        (worker,) = set(workers(os.getpid())) - before
        descriptors = (len(os.listdir(f"/proc/{each}/fd")) for each in (os.getpid(), worker))  # noqa: PTH208
        return *descriptors, resident_kilobytes(os.getpid()), resident_kilobytes(worker)

    def rerun(times):
        for _ in range(times):
            notebook.ok(CELL)
            notebook.variables["m"].add[1, 4](x, 1)

    def call(times):
        for _ in range(times):
            notebook.variables["m"].add[1, 4](x, 1)

    before, x = set(workers(os.getpid())), np.zeros(4, "int32")
    rerun(20), call(1000)
    first = usage()
    rerun(200), call(10_000)
    last = usage()
    assert x[0] == 11_220
    assert last[:2] == first[:2]
    assert max(last[2] - first[2], last[3] - first[3]) < 2048
    notebook.ok("del m")
    assert set(workers(os.getpid())) <= before


@pytest.mark.slow
def test_a_module_outlives_its_files_but_never_mixes_two_versions(folder, on_cpu):
    source = folder / "k.cu"
    source.write_text("template <int N> __global__ void put(int* x) { *x = N + STEP; }")
    m, x = nvcc_plugin.load("k.cu", compiler_args="-DSTEP=10 -DT=float"), np.zeros(1, "int32")
    put = m["put<1>"]
    put._overloads[0].image.first_built.unlink()
    put[1, 1](x)
    assert x[0] == 11
    with pytest.raises(CudaError, match=r"put<oops>: error.*oops") as failure:
        m["put<oops>"]
    assert "nvcc_plugin" not in str(failure.value)
    source.write_text("template <int N> __global__ void put(int* x) { *x = 0; }")
    with pytest.raises(CudaError, match=r"k\.cu has changed"):
        m["put<2>"]
