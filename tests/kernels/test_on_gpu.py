"""What only a real GPU can show: device arrays, their streams, and a fault's aftermath."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nvcc_plugin

pytestmark = pytest.mark.gpu

FAULT = """import numpy, nvcc_plugin
m, x = nvcc_plugin.load("kernels.cu", target="gpu"), numpy.zeros(1, "int32")
print(m.write_then_fault[1, 1].sanitize(x, None)[0].place.text)
for call in (lambda: m.write_then_fault[1, 1](x, None), lambda: m.greet[1, 1](1)):
    try:
        call()
    except nvcc_plugin.CudaError as error:
        print(error)
"""


def test_torch_on_its_current_stream(load_shared):
    torch, m = pytest.importorskip("torch"), load_shared("gpu")
    m.wait = False
    with torch.cuda.stream(torch.cuda.Stream()):
        x, y = torch.zeros(1024, device="cuda"), torch.zeros(1024, device="cuda")
        x += 0  # Loading code may wait for the device, which would hide a wrong stream.
        m.scale[4, 256](x, y, 2, 1024)
        torch.cuda._sleep(100_000_000)
        x += 1
        m.scale[4, 256](x, y, 2, 1024)
        assert y.sum().item() == 2048
        m.solve(y, x, 1024, 256)
        assert x.sum().item() == 6144
        assert m.scale[4, 256].time(x, y, 2, 1024).median_seconds < 0.01


def test_cupy_on_its_current_stream(load_shared):
    cupy, m = pytest.importorskip("cupy"), load_shared("gpu")
    m.wait = False
    with cupy.cuda.Stream(non_blocking=True):
        x, ramp = cupy.zeros(1024, "float32"), cupy.arange(1024, dtype="float32")
        x += x  # Loading code may wait for the device, which would hide a wrong stream.
        m.spin[1, 1](cupy.zeros(2, "int32"), 10_000_000)
        m.negate[1, 1](x)
        x += ramp
        m.negate[1, 512](x[512:])
        assert (x[511].item(), x[512].item()) == (511, -512)
        with pytest.raises(ValueError, match="strided"):
            m.negate[1, 1](x[::2])


def test_torch_captures_a_launch_into_a_graph(load_shared):
    torch, m = pytest.importorskip("torch"), load_shared("gpu")
    x, graph = torch.ones(32, device="cuda"), torch.cuda.CUDAGraph()
    m.scale[1, 32](x, x, 2, 32)
    with torch.cuda.graph(graph):
        m.scale[1, 32](x, x, 3, 32)
    graph.replay(), graph.replay()
    assert x[0].item() == 18


def test_a_kernel_that_launches_kernels():
    import numpy as np

    import nvcc_plugin

    source = """__managed__ int step = 4;
    __global__ void child(int* x) { *x = step; }
    __global__ void parent(int* x) { child<<<1, 1>>>(x); }"""
    x = np.zeros(1, "int32")
    nvcc_plugin.load(source=source, target="gpu").parent[1, 1](x)
    assert x[0] == 4


@pytest.mark.faults
def test_a_fault_names_its_kernel_and_the_cure():
    command = [sys.executable, "-c", FAULT]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    for words in ("`write_then_fault` failed", "restart", "An earlier kernel", "*nowhere = 2"):
        assert words in done.stdout, done.stdout + done.stderr


def test_numbas_arrays_are_used_in_place():
    cuda = pytest.importorskip("numba.cuda")
    m = nvcc_plugin.load(source="__global__ void twice(float* x) { x[threadIdx.x] *= 2; }")
    stream = cuda.stream()
    for x in (cuda.to_device(np.ones(32, "f4")), cuda.to_device(np.ones(32, "f4"), stream=stream)):
        m.twice[1, 32](x)
        assert (x.copy_to_host() == 2).all()


@pytest.mark.parametrize("call", ["cudaThreadExit", "cudaDeviceReset"])
def test_a_host_function_cannot_end_pytorchs_context(call):
    torch = pytest.importorskip("torch")
    m = nvcc_plugin.load(
        source=f"""__global__ void twice(float* x) {{ x[threadIdx.x] *= 2; }}
        extern "C" void tidy() {{ {call}(); }}"""
    )
    x = torch.ones(32, device="cuda")
    m.tidy()
    m.twice[1, 32](x)
    assert x.sum().item() == 64
