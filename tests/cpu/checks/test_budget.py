"""With no flag a program is checked whole, or else in shares, and the result says which."""

import numpy as np
import pytest
from support.cases import cases_in, run_case

import nvcc_plugin

KERNEL = """
__global__ void churn(int* values) {
  int& own = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int round = 0; round < 50; ++round) own += round;
}
"""
"""A block of 100 threads makes 10,000 accesses."""

PROGRAM = f"""#include <cstdlib>
{KERNEL}
int main(int, char** argv) {{
  int *values, blocks = atoi(argv[1]);
  cudaMallocManaged(&values, blocks * 400);
  cudaMemset(values, 0, blocks * 400);
  churn<<<blocks, 100>>>(values);
  cudaDeviceSynchronize();
}}
"""

TIMED = """
__global__ void idle() {}
int main() {
  cudaEvent_t start, stop;
  float time;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  cudaEventRecord(start);
  idle<<<1, 1>>>();
  cudaEventRecord(stop), cudaEventSynchronize(stop);
  cudaEventElapsedTime(&time, start, stop);
}
"""


def run(blocks, **options):
    return nvcc_plugin.run(source=PROGRAM, target="cpu", args=[blocks], **options)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", cases_in("budget"), ids=str)
def test_a_late_bug_is_found(notebook, on_cpu, case):
    (finding,) = run_case(notebook, case).findings
    assert (finding.place.line, finding.kind) == case.marks["found"]


def test_twenty_million_accesses_are_checked_whole(folder):
    result = run(2000)
    assert (result.checked, result.notices) == (1, ())


def test_a_larger_program_is_told_its_share_and_gets_the_same_again(folder):
    result = run(8000)
    assert result.checked == pytest.approx(0.25, abs=0.002)
    (notice,) = result.notices
    assert "25%" in notice
    assert "sanitize=True" in notice
    assert run(8000).checked == result.checked


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("option", "share"), [("no_checks", 0), ("sanitize", 1), ("timeit", 0), ("profile", 0)]
)
def test_an_option_checks_all_or_nothing_and_needs_no_note(folder, option, share):
    result = run(2100, **{option: True})
    assert result.checked == share
    assert not any("checks" in notice for notice in result.notices)


def test_a_program_that_times_its_kernels_is_told_of_the_checks(notebook, on_cpu):
    cell = notebook.ok(f"%%cuda{TIMED}")
    assert "slowed" in cell.text
    assert "--no-checks" in cell.text
    assert not cell.stderr
    assert "slowed" not in notebook.ok(f"%%cuda --no-checks{TIMED}").text


def test_a_module_says_it_once(folder, capsys):
    module = nvcc_plugin.load(source=KERNEL, target="cpu")
    values = np.zeros(2500 * 100, "int32")
    module.churn[10, 100](values)
    assert not capsys.readouterr().out
    for _ in range(3):
        module.churn[2500, 100](values)
    (line,) = capsys.readouterr().out.splitlines()
    assert "80%" in line
    assert "launch.sanitize" in line


@pytest.mark.slow
@pytest.mark.parametrize("index", [0, 12_000_000])
def test_an_early_read_at_either_end_of_a_late_result_is_found(folder, index):
    source = """#include <cstdlib>
        __global__ void add(int* values, int count) {
          const int index = blockIdx.x * blockDim.x + threadIdx.x;
          if (index < count) values[index] += 1;
        }
        int main(int, char** argv) {
          int *values, count = 12'000'001;
          cudaMallocManaged(&values, count * 4);
          cudaMemset(values, 0, count * 4);
          add<<<count / 256 + 1, 256>>>(values, count);
          cudaDeviceSynchronize();
          add<<<count / 128 + 1, 128>>>(values, count);
          return values[atoi(argv[1])] < 0;
        }"""
    result = nvcc_plugin.run(source=source, target="cpu", args=[index])
    assert [finding.kind for finding in result.findings] == ["missing synchronisation"]


@pytest.mark.slow
def test_a_struct_counts_as_the_accesses_that_a_gpu_makes(folder):
    source = """
        struct Row { int values[10]; };
        __global__ void copy(Row* to, const Row* from) {
          to[blockIdx.x * 100 + threadIdx.x] = from[threadIdx.x];
        }
        int main() {
          Row *to, *from;
          cudaMallocManaged(&to, 100'000 * sizeof(Row)), cudaMallocManaged(&from, 4000);
          cudaMemset(from, 0, 4000);
          for (int round = 0; round < 20; ++round) copy<<<1000, 100>>>(to, from);
          cudaDeviceSynchronize();
        }"""
    assert nvcc_plugin.run(source=source, target="cpu").checked == pytest.approx(0.5, abs=0.01)


COSTLY = """#include <cstdlib>
__device__ int lock;
__global__ void work(int way, const int* in, int* out) {
  const unsigned own = blockIdx.x * 256 + threadIdx.x, count = gridDim.x * 256;
  const unsigned mixed = own * 2654435761U % count, far = (mixed ^ mixed >> 11) * 40503U % count;
  int sum = 0;
  if (way == 0) out[own] = in[own % 1024 * (count / 1024) + own / 1024];
  if (way == 1) out[own] = in[far];
  if (way == 2) out[far] = in[own];
  for (int round = 0; way == 3 && round < 1000; ++round) sum += (sum ^ own) % 3 == 0;
  if (way == 3) out[own] = sum;
  if (way == 4) {
    while (atomicCAS(&lock, 0, 1) != 0) continue;
    __threadfence();
    ++*(volatile int*)out;
    __threadfence();
    atomicExch(&lock, 0);
  }
}
int main(int, char** argv) {
  int *in, *out, blocks = atoi(argv[2]);
  cudaMallocManaged(&in, blocks * 1024), cudaMallocManaged(&out, blocks * 1024);
  cudaMemset(in, 0, blocks * 1024), cudaMemset(out, 0, blocks * 1024);
  work<<<blocks, 256>>>(atoi(argv[1]), in, out);
  cudaDeviceSynchronize();
}
"""


def share_of_costly(way, blocks):
    result = nvcc_plugin.run(source=COSTLY, target="cpu", args=[way, blocks])
    assert not result.findings
    return result.checked


@pytest.mark.slow
def test_a_walk_down_columns_is_ordinary_work(folder):
    assert share_of_costly(0, 16384) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "blocks"),
    [(1, 16384), (2, 16384), (3, 512), (4, 64)],
    ids=["gather", "scatter", "computation", "lock"],
)
def test_costly_work_spends_the_budget_sooner(folder, way, blocks):
    share = share_of_costly(way, blocks)
    assert 0 < share < 0.7
    assert way == 4 or share_of_costly(way, blocks) == share  # Blocks may wait for each other.
