"""The launch guard and the builds' additions, on a real GPU."""

import pytest
from support.programs import main

pytestmark = pytest.mark.gpu

KERNELS = "__global__ void fine(int* x) { ++*x; } __global__ void guilty(int* x) { *x = 1; }"


def cell(statements, before=KERNELS, options=""):
    start = "int host, *x; cudaMalloc(&x, 4); cudaMemset(x, 0, 4); cudaStream_t s;"
    source = main(f"{start} cudaStreamCreate(&s); {statements}", before)
    return f"%%cuda --target gpu {options}\n{source}"


@pytest.mark.faults
@pytest.mark.parametrize(
    "wait",
    [
        "cudaMemcpy(&host, x, 4, cudaMemcpyDefault)",
        "cudaStreamSynchronize(s)",
        "cudaEvent_t e; cudaEventCreate(&e); cudaEventRecord(e, s); cudaEventSynchronize(e)",
    ],
)
def test_a_kernel_that_was_waited_for_is_not_blamed(notebook, wait):
    source = cell(f"fine<<<1, 1, 0, s>>>(x); {wait}; guilty<<<1, 1>>>(nullptr);")
    assert notebook.fails(source).error.startswith("Kernel `guilty` failed")


def test_timing_leaves_a_capture_whole(notebook):
    statements = """cudaGraph_t graph; cudaGraphExec_t ready;
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        fine<<<1, 1, 0, s>>>(x);
        cudaStreamEndCapture(s, &graph), cudaGraphInstantiate(&ready, graph, 0);
        cudaGraphLaunch(ready, s), cudaGraphLaunch(ready, s);
        cudaMemcpy(&host, x, 4, cudaMemcpyDeviceToHost);
        printf("%d %d\\n", host, cudaGetLastError());"""
    shown = notebook.ok(cell(statements, options="-t"))
    assert shown.stdout.startswith("2 0\n") and "Not timed: 1 launch" in shown.text


def test_a_field_that_cuda_13_removed_has_the_devices_value(notebook):
    notebook.ok(
        cell("""cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);
        cudaDeviceGetAttribute(&host, cudaDevAttrClockRate, 0);
        return host > 0 && host == p.clockRate ? 0 : 1;""")
    )


def test_a_library_is_linked_and_runs(notebook):
    statements = """curandGenerator_t g; curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);
        float value = 0; curandGenerateUniform(g, (float*)x, 1);
        cudaMemcpy(&value, x, 4, cudaMemcpyDeviceToHost);
        return value > 0 && value <= 1 ? 0 : 1;"""
    notebook.ok(cell(statements, "#include <curand.h>"))


SPIN = "__global__ void spin() { for (auto end = clock64() + 4000000; clock64() < end;); }"


@pytest.mark.alone
@pytest.mark.parametrize("wait", ["", "cudaDeviceSynchronize();"], ids=["together", "in turn"])
def test_timing_says_when_streams_shared_the_gpu(notebook, wait):
    statements = f"""cudaStream_t one, other;
        cudaStreamCreate(&one), cudaStreamCreate(&other);
        spin<<<1, 1, 0, one>>>(); {wait} spin<<<1, 1, 0, other>>>();"""
    cell = notebook.ok(f"%%cuda --target gpu -t\n{main(statements, SPIN)}")
    assert ("several streams" in cell.text) == (not wait), cell.text


def test_timing_makes_no_context_after_a_reset(notebook):
    before = """#include <cuda.h>
        __global__ void k() {}
        void tell() {
          unsigned flags; int is_active;
          cuDevicePrimaryCtxGetState(0, &flags, &is_active);
          printf("active: %d", is_active);
        }"""
    statements = "cuInit(0); cudaGetLastError(); atexit(tell); k<<<1, 1>>>(); cudaDeviceReset();"
    cell = notebook.ok(f"%%cuda --target gpu -t --result r\n{main(statements, before)}")
    assert cell.stdout.startswith("active: 0")
    assert notebook.variables["r"].kernels[0].timed_launches == 1


def test_timing_does_not_deny_a_librarys_kernels(notebook):
    statements = """float* x; cudaMalloc(&x, 400); cudaMemset(x, 0, 400); float two = 2;
        cublasHandle_t blas; cublasCreate(&blas); return cublasSscal(blas, 100, &two, x, 1);"""
    text = notebook.ok(f"%%cuda --target gpu -t\n{main(statements, '#include <cublas_v2.h>')}").text
    assert "launched no kernels" not in text and "cuBLAS" in text
