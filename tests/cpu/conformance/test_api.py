"""What one self-checking program cannot show: failures, notices, and the headers' manners."""

import re

import pytest
from support.tools import REPOSITORY

API = REPOSITORY / "nvcc_plugin/targets/cpu/include/nvcc_plugin/api"
TARGETS = ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)]


@pytest.mark.slow
def test_every_error_can_stand_in_one_switch_and_has_words(notebook):
    names = re.findall(r"\bcudaError\w+", (API / "error_codes.def").read_text())
    cases = "".join(f'case {name}: return "{name}";' for name in names)
    cell = notebook.ok(f"""%%cuda --target cpu
        #include <stdio.h>
        const char* spelled(cudaError_t error) {{ switch (error) {{ {cases} default: return 0; }} }}
        int main() {{
          for (int code = 1; code < 1000; ++code) {{
            const auto e = cudaError_t(code);
            if (spelled(e))
              printf("%s|%s|%s\\n", spelled(e), cudaGetErrorName(e), cudaGetErrorString(e));
          }}
        }}""")
    rows = [line.split("|") for line in cell.stdout.splitlines()]
    assert [row[:2] for row in rows] == [[name, name] for name in names]
    assert ["cudaErrorMemoryAllocation"] * 2 + ["out of memory"] in rows


@pytest.mark.faults
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("statement", "code"), [("*p = 1", 700), ("assert(p)", 710), ("__trap()", 719)]
)
def test_a_fault_sticks_from_the_first_wait(notebook, target, statement, code):
    failed = notebook.fails(f"""%%cuda --target {target}
        #include <assert.h>
        #include <stdio.h>
        __global__ void broken(int* p) {{ {statement}; }}
        int main() {{
          void* memory;
          broken<<<1, 1>>>(nullptr);
          printf("codes %d", cudaGetLastError());
          printf(" %d", cudaDeviceSynchronize());
          printf(" %d", cudaGetLastError());
          printf(" %d", cudaMalloc(&memory, 4));
          printf(" %d\\n", cudaDeviceSynchronize());
        }}""")
    assert re.findall(r"\b\d+\b", failed.stdout)[-4:] == [str(code)] * 4
    assert "codes 0" in failed.stdout
    assert "broken" in failed.error


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice)", "Check the direction"),
        ("cudaMemcpy(device, host, 64, cudaMemcpyHostToDevice)", "64 bytes"),
        ("cudaMemcpy(host, &variable, 4, cudaMemcpyDeviceToHost)", "cudaMemcpyFromSymbol"),
        ("cudaMemcpyToSymbol(&variable, host, 4)", "no &"),
        ("cudaFree(device); cudaFree(device)", "freed already"),
        ("cudaEvent_t e = 0; cudaEventRecord(e)", "never created"),
        (
            "cudaStream_t s; cudaStreamCreate(&s); cudaDeviceReset(); cudaStreamQuery(s)",
            "destroyed",
        ),
    ],
)
def test_an_unchecked_call_that_failed_is_explained(notebook, statement, words):
    source = """%%cuda --target cpu
        __device__ int variable;
        int main() {{ int host[16] = {{}}, *device; cudaMalloc(&device, 4); {}; }}"""
    assert words in notebook.ok(source.format(statement)).text
    assert words not in notebook.ok(source.format(f"{statement}; cudaGetLastError()")).text


def test_what_cuda_13_removed_still_works(notebook):
    cell = notebook.ok("""%%cuda --target cpu
        #include <stdio.h>
        int main() {
          cudaDeviceProp p;
          int* memory;
          cudaGetDeviceProperties(&p, 0);
          cudaMallocManaged(&memory, 4);
          cudaMemPrefetchAsync(memory, 4, 0);
          cudaMemPrefetchAsync(memory, 4, cudaCpuDeviceId, NULL);
          cudaMemAdvise(memory, 4, cudaMemAdviseSetReadMostly, 0);
          cudaThreadSynchronize();
          printf("%.3s %d %d %d %d %d", p.name, p.clockRate, p.memoryClockRate, p.deviceOverlap,
                 p.computeMode + p.kernelExecTimeoutEnabled, cudaGetLastError());
          return cudaThreadExit();
        }""")
    assert cell.stdout.strip() == "CPU 1590000 5001000 1 0 0"


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_a_programs_own_names_and_macros_win(notebook, standard):
    cell = notebook.ok(f"""%%cuda --target cpu -std={standard} -DT=float -Dsize=3
        #undef size
        #define N 4
        #define CHECK(call) call
        #include <cooperative_groups.h>
        #include <cuda_fp16.h>
        #include <algorithm>
        #include <cstdio>
        using namespace std;
        int max(int, int) {{ return -1; }}
        __device__ T rsqrtf(T) {{ return -2; }}
        __device__ double atomicAdd(double*, double) {{ return -3; }}
        template <class V> __device__ V min(V* values) {{ return *values; }}
        __global__ void k() {{
          double d = 4;
          printf("%g %g %g %d\\n", rsqrtf(1), atomicAdd(&d, 1), min(&d), min(N, 9));
        }}
        int main() {{ printf("%d %g ", max(1, 2), max(1.0, 2.0)); k<<<1, 1>>>(); }}""")
    assert cell.stdout == "-1 2 -2 -3 4 4\n"


def test_the_headers_define_no_macro_that_a_program_might():
    include = API.parents[1]
    texts = [path.read_text() for path in include.rglob("*") if path.is_file()]
    names = {name for text in texts for name in re.findall(r"(?m)^#define (\w+)", text)}
    assert "CUDART_VERSION" in names
    names -= {name for text in texts for name in re.findall(r"(?m)^#undef (\w+)", text)}
    libraries = "NVCC_PLUGIN|NVTX|CUBLAS|CUFFT|CURAND|CUB|CCCL|THRUST"
    reserved = re.compile(rf"_[_A-Z]|CUDA|(cuda|nvtx|cublas|Cub)[A-Z]|({libraries})_")
    assert [name for name in names if not reserved.match(name)] == []


@pytest.mark.slow
@pytest.mark.parametrize(("threads", "pause"), [(256, ""), (1, "__nanosleep(1000)")])
def test_a_long_wait_on_the_clock_is_no_deadlock(notebook, threads, pause):
    cell = notebook.ok(f"""%%cuda --target cpu --timeout 120
        #include <cstdio>
        __global__ void wait_three_seconds() {{
          for (long long start = clock64(); clock64() - start < 5000000000;) {pause};
        }}
        int main() {{
          wait_three_seconds<<<1, {threads}>>>();
          printf("%d", cudaDeviceSynchronize());
        }}""")
    assert cell.stdout.strip() == "0"


def test_ceil_div_sizes_a_grid(notebook):
    cell = notebook.ok("""%%cuda --target cpu
        #include <cuda/cmath>
        #include <cstdio>
        int main() { printf("%d %zu", cuda::ceil_div(512, 256), cuda::ceil_div(513ul, 256)); }""")
    assert cell.stdout.strip() == "2 3"


def test_host_files_can_call_the_api(notebook):
    notebook.ok("""%%cuda -n main.cpp
        #include <cuda_fp16.h>
        #include <cstdio>
        extern "C" {
        #include <cuda_runtime_api.h>
        }
        int main() {
          float2* pair;
          cudaMallocHost(&pair, sizeof *pair);
          *pair = make_float2(__float2half(0.1f), 2);
          std::printf("%.6f %d", pair->x, cudaGetLastError());
        }""")
    assert notebook.ok("%cuda_run --target cpu").stdout.strip().endswith("0.099976 0")


@pytest.mark.slow
def test_finished_work_leaves_nothing_behind(notebook):
    cell = notebook.ok("""%%cuda --target cpu
        #include <malloc.h>
        #include <stdio.h>
        __global__ void mark(int* p) { *p = 1; }
        long heap_after(int rounds) {
          for (int i = 0; i < rounds; ++i) {
            int* memory; cudaStream_t stream; cudaEvent_t event;
            cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaEventCreate(&event);
            cudaMallocAsync(&memory, 4 + i % 999, stream);
            mark<<<1, 1, 0, stream>>>(memory);
            cudaFreeAsync(memory, stream);
            cudaEventRecord(event, stream), cudaEventSynchronize(event);
            cudaEventDestroy(event), cudaStreamDestroy(stream);
          }
          return mallinfo2().uordblks + mallinfo2().hblkhd;
        }
        int main() {
          int* other; cudaMalloc(&other, 4);
          mark<<<1, 1>>>(other);  // The host never waits for this.
          const long before = heap_after(5000);
          printf("%ld", heap_after(20000) - before);
        }""")
    assert int(cell.stdout) < 50_000
