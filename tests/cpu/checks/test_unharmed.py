"""The checks cost a program nothing but time, and a wild program still ends."""

import re

import pytest
from cpu.checks.correct_programs import generate

import nvcc_plugin


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(each, marks=pytest.mark.slow) for each in range(1, 5))]
)
def test_a_correct_program_cannot_tell_how_it_is_watched(folder, seed):
    source = generate(seed)
    unchecked = nvcc_plugin.run(source=source, target="cpu", no_checks=True)
    assert set(re.findall(r"(\d+) wrong", unchecked.output)) == {"0"}
    checked = nvcc_plugin.run(source=source, target="cpu")
    assert (checked.output, checked.findings, checked.checked) == (unchecked.output, (), 1)
    for option in ("sanitize", "profile", "trace") if seed else ():
        watched = nvcc_plugin.run(source=source, target="cpu", **{option: True})
        assert watched.output == unchecked.output, option


def test_a_host_thread_leaves_nothing_behind(notebook, on_cpu):
    cell = notebook.ok("""%%cuda
        #include <sys/resource.h>
        #include <cstdio>
        #include <thread>
        __global__ void stage(int* out) {
          __shared__ int staged[2048];
          out[threadIdx.x] = staged[threadIdx.x] = 1;
        }
        long peak_after(int threads, int* out) {
          while (threads--) {
            std::thread([=] { stage<<<1, 32>>>(out), cudaDeviceSynchronize(); }).join();
          }
          rusage usage;
          getrusage(RUSAGE_SELF, &usage);
          return usage.ru_maxrss;
        }
        int main() {
          int* out;
          cudaMalloc(&out, 128);
          const long few = peak_after(10, out);
          printf("%ld", peak_after(500, out) - few);
        }""")
    assert int(cell.stdout) < 4096  # In KB, which is 8 for each thread.


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("count", [128, 2000, 1_000_000])
def test_the_overrun_of_a_local_array_ends_the_kernel_and_no_more(notebook, on_cpu, count):
    cell = notebook.fails(f"""%%cuda --timeout 60 --args {count}
        #include <cstdio>
        #include <cstdlib>
        __global__ void spill(float* out, int count) {{
          float own[64] = {{}};
          for (int i = 0; i < count; ++i) own[i] += 6;
          out[threadIdx.x] = own[count % 64];
        }}
        int main(int, char** argv) {{
          float* out;
          cudaMalloc(&out, 128);
          spill<<<1, 32>>>(out, atoi(argv[1]));
          printf("error %d", cudaDeviceSynchronize());
        }}""")
    assert "error 700" in cell.stdout
    assert "`spill`" in cell.error
