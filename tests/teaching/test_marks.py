"""What a grader relies on: other orders, leaks, allowed findings and the kind of a failure."""

import numpy as np
import pytest

import nvcc_plugin

pytestmark = pytest.mark.slow

ORDER = """#include <cstdio>
__global__ void queue_up(int* slots, int* count) {
  const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (threadIdx.x % 32 == 0) slots[atomicAdd(count, 1)] = warp;
}
int main() {
  int *slots, *count;
  cudaMallocManaged(&slots, 4 * 2400), cudaMallocManaged(&count, 4);
  for (int launch = 0; launch < 2; ++launch) {
    *count = 0;
    queue_up<<<600, 128>>>(slots, count);
    cudaDeviceSynchronize();
    for (int i = 0; i < *count; ++i) printf("%d ", slots[i]);
    puts("");
  }
}"""

WAITING = """#include <cstdio>
__global__ void chain(volatile int* totals) {
  if (threadIdx.x > 0) return;
  int before = 0;
  while (blockIdx.x > 0 && (before = totals[blockIdx.x - 1]) == 0) {}
  totals[blockIdx.x] = before + 1;
}
__global__ void talk() {
  if (threadIdx.x % 32 == 0) printf("a%d.%d ", blockIdx.x, threadIdx.x);
  __syncthreads();
  if (threadIdx.x % 32 == 0) printf("b%d.%d ", blockIdx.x, threadIdx.x);
}
int main() {
  int* totals;
  cudaMallocManaged(&totals, 4 * 200);
  memset(totals, 0, 4 * 200);
  chain<<<200, 1024>>>(totals);
  talk<<<3, dim3(64, 2)>>>();
  cudaDeviceSynchronize();
  printf("%d\\n", totals[199]);
}"""


def run(source, folder, **options):
    return nvcc_plugin.run(source=source, cwd=folder, target="cpu", timeout=120, **options)


def orders(folder, **options):
    return [
        list(map(int, line.split())) for line in run(ORDER, folder, **options).output.splitlines()
    ]


@pytest.mark.parametrize(
    "options", [{"shuffle": 0}, {"shuffle": 7, "no_checks": True}, {"sanitize": True}], ids=str
)
def test_each_launch_draws_another_order_and_a_seed_gives_them_again(folder, options):
    first, second = orders(folder, **options)
    assert sorted(first) == sorted(second) == list(range(2400))
    assert first != second
    assert [each // 4 for each in first] != sorted(each // 4 for each in first)
    assert any(first[start] % 4 for start in range(0, 400, 4))
    assert orders(folder, **options) == [first, second]


def test_another_seed_gives_another_order(folder):
    assert orders(folder, shuffle=1) != orders(folder, shuffle=2)


@pytest.mark.parametrize(
    "options", [{"shuffle": 3}, {"shuffle": 4, "no_checks": True}, {"sanitize": True}], ids=str
)
def test_shuffling_starves_no_block_and_keeps_printfs_order(folder, options):
    assert run(WAITING, folder, **options).output == run(WAITING, folder).output


LEAKY = """__global__ void overrun(int* x) { x[threadIdx.x] = 1; }
struct Owner { int* x; Owner() { cudaMalloc(&x, 4); } ~Owner() { cudaFree(x); } } owner;
int main(int count, char**) {
  int *freed, *kept;
  cudaMalloc(&freed, 4);
  for (int i = 0; i < 3; ++i) cudaMalloc(&kept, 400);
  cudaMallocHost(&kept, 8);
  overrun<<<1, count>>>(freed);
  cudaFree(freed);
}"""


def test_each_line_that_leaks_is_a_finding(folder):
    result = run(LEAKY, folder, leak_check=True, check=False)
    found = sorted((each.place.line, each.kind, each.count) for each in result.findings)
    assert (found, result.failure_kind) == ([(6, "leak", 3), (7, "leak", 1)], "check")
    assert run(LEAKY, folder, sanitize=True).findings == ()


def test_a_reset_frees_nothing_for_the_program(folder):
    source = "int main() { int* x; cudaMalloc(&x, 4); cudaDeviceReset(); }"
    (finding,) = run(source, folder, leak_check=True, check=False).findings
    assert (finding.kind, finding.count) == ("leak", 1)


def test_an_allowed_kind_is_listed_and_fails_nothing(notebook, on_cpu):
    magic = "%%cuda --leak-check --args x --result run --allow leak"
    assert "out-of-bounds write" in notebook.fails(f"{magic}\n{LEAKY}").text
    assert "is no kind of finding" in notebook.fails(f"{magic} overrun\n{LEAKY}").text
    notebook.ok(f"{magic} out_of_bounds_write\n{LEAKY}")
    result = notebook.variables["run"]
    assert {each.kind for each in result.findings} == {"leak", "out-of-bounds write"}
    assert (result.failure, result.failure_kind) == (None, None)


ENDINGS = """__global__ void store(int* x, int zero) {
  for (int i = 0; i < 1; i += !zero) atomicAdd(x + threadIdx.x, 1);
}
int main(int, char** argv) {
  const int which = atoi(argv[1]);
  int* x = nullptr;
  if (which != 1) cudaMallocManaged(&x, 4);
  store<<<1, which == 2 ? 2000 : which == 3 ? 2 : 1>>>(x, which == 4);
  cudaDeviceSynchronize();
  if (which == 6) *(volatile int*)8 = 0;
  return which == 5 || which == 2;
}"""


@pytest.mark.parametrize(
    ("which", "kind"),
    [(0, None), (1, "fault"), (2, "launch"), (3, "check"), (5, "exit"), (6, "fault")],
)
def test_the_kind_of_a_failure(folder, which, kind):
    result = run(ENDINGS, folder, args=[which], sanitize=which == 3, check=False)
    assert result.to_dict()["failure_kind"] == kind


def test_the_kinds_before_and_after_a_run(folder):
    assert run("int main() { oops; }", folder, check=False).failure_kind == "build"
    late = nvcc_plugin.run(
        source=ENDINGS, cwd=folder, target="cpu", args=[4], timeout=1, check=False
    )
    assert late.failure_kind == "timeout"


SPINNING = """#include <cstdio>
__global__ void count(int* x, int step) {
  for (int i = 0; i < 1; i += step) atomicAdd(x, 1);
}
__global__ void endless(int* x, int step) {
  for (int i = 0; i < 1; i += step - 1) atomicAdd(x, 1);
}
extern "C" void chatter() { while (true) printf("\\r"), fflush(stdout); }
__global__ void last_wins(int* x, int) { if (threadIdx.x == 0) atomicExch(x, blockIdx.x); }"""


@pytest.fixture
def spinning(folder):
    (folder / "spin.cu").write_text(SPINNING)
    return nvcc_plugin.load(folder / "spin.cu", target="cpu")


def test_a_call_that_runs_out_of_time_raises_and_changes_nothing(spinning):
    x, spinning.timeout = np.zeros(1, "int32"), 1
    for call in (lambda: spinning.count[1, 1](x, 0), spinning.chatter, spinning.chatter.time):
        with pytest.raises(nvcc_plugin.CudaError, match="timed out after 1 s"):
            call()
    with pytest.raises(nvcc_plugin.CudaError, match=r"timed out after 1 s \(the module's"):
        spinning.count[1, 1].sanitize(x, 0)
    spinning.timeout = None
    spinning.count[1, 1](x, 1)
    assert x[0] == 1
    for bad in (0, -1, "1", True, float("nan"), float("inf")):
        with pytest.raises(ValueError, match="positive number of seconds"):
            spinning.timeout = bad


def test_a_variant_that_runs_out_of_time_is_wrong(spinning):
    variants = {"endless": spinning.endless[1, 1], "count": spinning.count[1, 1]}
    rows = nvcc_plugin.compare(variants, np.zeros(1, "int32"), 1, expect={"x": 1}, timeout=3).rows
    assert [(row.name, row.correct) for row in rows] == [("count", True), ("endless", False)]
    assert "timed out after 3 s" in rows[1].problem


def test_compare_does_not_pass_what_needs_the_usual_order(spinning):
    variants = {"last": spinning.last_wins[64, 32]}
    (row,) = nvcc_plugin.compare(variants, np.zeros(1, "int32"), 0, expect={"x": 63}).rows
    assert row.correct is False


def test_leaks_of_one_line_are_added_up(folder):
    source = "int main() { int* x; for (int i = 1; i < 4; ++i) cudaMalloc(&x, 100 * i); }"
    (finding,) = run(source, folder, leak_check=True, check=False).findings
    assert "600 bytes in all" in finding.message
