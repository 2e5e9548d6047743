"""With no flag, each mistake gives one finding, at its line and with its cure.

A mark reads `// found: kind | words | more words`, and a case with none must stay quiet.
"""

import pytest
from support.cases import cases_in, run_case
from support.tools import need

CASES = cases_in("results", "locals", "arithmetic", "library_values", "causes")

# Clang's checked code knows no pointer's array or alignment, sees no overflow, and announces no
# access to a part of a local variable.
HIDDEN_BY_CLANG = {
    *("overrun_through_pointer", "misaligned", "wrapped_index", "unset_field", "partly_cleared"),
    *("meant_to_be_shared", "unset_flag"),
}
QUICK = {"overrun", "unset_sum", "deep", "unset_but_dropped"}


def check(run, case):
    if not case.marks:
        assert (run.findings, run.failure) == ((), None), run.output
        return
    line, mark = case.marks.get("found") or (None, case.marks["error"][1])
    kind, *words = mark.split(" | ")
    assert [finding.kind for finding in run.findings] == [kind], run.findings
    (finding,) = run.findings
    assert line is None or finding.place.line == line
    assert all(word in finding.message for word in words), finding.message


@pytest.mark.parametrize(
    "case",
    [pytest.param(e, marks=() if e.name in QUICK else pytest.mark.slow) for e in CASES],
    ids=str,
)
def test_with_no_flag(notebook, on_cpu, case):
    check(run_case(notebook, case), case)


@pytest.mark.slow
@pytest.mark.parametrize("case", [e for e in CASES if e.name not in HIDDEN_BY_CLANG], ids=str)
def test_with_clang(notebook, on_cpu, case):
    check(run_case(notebook, case, f"-ccbin={need('clang++')}"), case)


@pytest.mark.slow
@pytest.mark.parametrize("case", cases_in("locals", "arithmetic"), ids=str)
def test_under_sanitize(notebook, on_cpu, case):
    check(run_case(notebook, case, "--sanitize"), case)


TWO_OVERRUNS = """%%cuda
__global__ void shift(const int* x, int* y) {
  const int before = x[(int)threadIdx.x - 1];
  y[threadIdx.x + 1] = before;
}
int main() {
  int *x, *y;
  cudaMalloc(&x, 128), cudaMalloc(&y, 128);
  cudaMemset(x, 0, 128), cudaMemset(y, 0, 128);
  shift<<<1, 32>>>(x, y);
}"""


@pytest.mark.slow
def test_an_overrun_does_not_hide_a_later_one(notebook, on_cpu):
    text = " ".join(notebook.ok(TWO_OVERRUNS).text.split())
    assert "`x[-1]`" in text
    assert "also goes out of bounds at line 4." in text


WRONG_LATE = """__global__ void late(int* out, int zero) {
  if (blockIdx.x != gridDim.x / 2) return;
  %s
}
int main() {
  int* out;
  cudaMalloc(&out, 4);
  late<<<64, 32>>>(out, 0);
  cudaDeviceSynchronize();
}"""


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--no-checks"])
@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("*(int*)(size_t)zero = 1;", "null"),
        ("*out = blockIdx.x / zero;", "by zero"),
        ("if (!zero) __trap();", "Kernel `late` failed"),
        ("for (unsigned i = 0; i < 9; i += zero) atomicAdd(out, 1);", "`late` was still running"),
    ],
)
def test_a_fault_or_a_time_out_names_its_line(notebook, on_cpu, statement, words, options):
    cell = notebook.fails(f"%%cuda --timeout 2 {options}\n{WRONG_LATE % statement}")
    assert words in cell.text
    assert "line 4" in cell.text


FAILING = """#include <cstdio>
__global__ void square(const float* x, float* y, float* spare, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = spare[i] = x[i] * x[i];
}
int main() {
  const int n = 1000;
  float x[n] = {}, y[n], *d_x, *d_y, *d_spare;
  cudaMalloc(&d_x, sizeof x);
  cudaMalloc(&d_y, sizeof y);
  cudaMalloc(&d_spare, sizeof y);
  cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
  square<<<4, 256>>>(d_x, d_y, d_spare, n);
  %s
}"""
FETCH = "cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);"


@pytest.mark.slow
@pytest.mark.parametrize(
    "ending",
    [
        "cudaDeviceSynchronize(); return 1;",
        f'FILE* file = fopen("absent/out", "w"); if (!file) return 1; {FETCH} return y[0];',
        f"{FETCH} return y[5] != x[5] + 1;",
    ],
    ids=["benchmark", "before_the_copy", "wrong_sum"],
)
def test_an_unrelated_failure_is_not_put_down_to_a_missing_copy(notebook, on_cpu, ending):
    notebook.ok(f"%%cuda --no-raise-error --result run\n{FAILING % ending}")
    run = notebook.variables["run"]
    assert (run.returncode, run.findings) == (1, ())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "said"),
    [("", "400 bytes into an allocation which has only 100"), ("cudaFree(x);", "freed")],
)
def test_a_copy_from_past_a_short_allocation_is_told_from_one_of_freed_memory(
    notebook, on_cpu, before, said
):
    cell = notebook.run(f"""%%cuda
        int main() {{
          int *x, last;
          cudaMalloc(&x, 100); {before}
          cudaMemcpy(&last, x + 100, sizeof last, cudaMemcpyDeviceToHost);
        }}""")
    assert said in cell.text
