"""A missing wait is named with both of its sides, and correct overlap is not."""

import pytest
from support.cases import cases_in, run_case, run_cases

UNORDERED = {case.name: case for case in cases_in("missing_waits")}
ORDERED = cases_in("ordered_streams")


def assert_named(run, case, severity):
    (finding,) = run.findings
    line, kind = case.marks["found"]
    assert (finding.severity, finding.kind, finding.place.line) == (severity, kind, line)
    if "other" in case.marks:
        assert finding.other_place.line == case.marks["other"][0]
    assert run.returncode == 0, run.output


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", UNORDERED.values(), ids=str)
def test_with_no_flag_it_is_a_warning(notebook, on_cpu, case):
    run = run_case(notebook, case)
    assert_named(run, case, "warning")
    assert run.failure is None


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", UNORDERED.values(), ids=str)
def test_under_sanitize_it_is_an_error(notebook, on_cpu, case):
    run = run_case(notebook, case, "--sanitize")
    assert_named(run, case, "error")
    assert run.failure


def test_a_finding_names_the_array_both_sides_and_the_cure(notebook, on_cpu):
    case = UNORDERED["read_result"]
    (finding,) = run_case(notebook, case).findings
    host, launch = case.marks["found"][0], case.marks["other"][0]
    assert f"line {host} reads `results` while kernel `fill` (line {launch})" in finding.message
    assert "cudaDeviceSynchronize()" in finding.message


def test_correct_programs_pass(notebook, either_device):
    run = run_cases(notebook, ORDERED)
    assert (run.findings, run.failure) == ((), None), run.output


def test_correct_programs_pass_under_sanitize(notebook, on_cpu):
    run = run_cases(notebook, ORDERED, "--sanitize")
    assert (run.findings, run.failure) == ((), None), run.output


def test_correct_programs_pass_unchecked(notebook, on_cpu, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_NO_CHECKS", "1")
    assert run_cases(notebook, ORDERED).failure is None


@pytest.mark.parametrize(
    ("default", "kinds"), [("legacy", []), ("per-thread", ["race between streams"])]
)
def test_only_the_legacy_default_stream_waits_for_others(notebook, on_cpu, default, kinds):
    notebook.ok(f"""%%cuda --result run -c "--default-stream {default}"
        __global__ void set(int* value) {{ *value = 1; }}
        int main() {{
          int *device, host;
          cudaStream_t stream;
          cudaMalloc(&device, 4), cudaStreamCreate(&stream);
          set<<<1, 1, 0, stream>>>(device);
          cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost);
        }}""")
    assert [finding.kind for finding in notebook.variables["run"].findings] == kinds


def test_a_kernel_that_the_host_never_answers_is_a_deadlock(notebook, on_cpu):
    cell = notebook.fails("""%%cuda --timeout 120
        __global__ void wait(volatile int* flag) { while (!*flag) continue; }
        int main() {
          int* flag;
          cudaMallocHost(&flag, 4);
          *flag = 0;
          wait<<<1, 1>>>(flag);
          cudaDeviceSynchronize();
          *flag = 1;
        }""")
    assert "Deadlock" in cell.error


@pytest.mark.slow
@pytest.mark.parametrize(("column", "kinds"), [(15, ["race between streams"]), (16, [])])
def test_a_long_strided_loop_uses_exactly_its_own_columns(notebook, on_cpu, column, kinds):
    notebook.ok(f"""%%cuda --result run --args {column}
        #include <cstdlib>
        __global__ void clear(int* values) {{
          for (int row = 0; row < 200'000; ++row) values[row * 17 + threadIdx.x] = 0;
        }}
        int main(int, char** argv) {{
          int* values;
          cudaStream_t first, second;
          cudaMalloc(&values, 200'000 * 17 * 4);
          cudaStreamCreate(&first), cudaStreamCreate(&second);
          clear<<<1, 16, 0, first>>>(values);
          cudaMemsetAsync(values + 150'000 * 17 + atoi(argv[1]), 0, 4, second);
          cudaDeviceSynchronize();
        }}""")
    assert [finding.kind for finding in notebook.variables["run"].findings] == kinds


@pytest.mark.slow
@pytest.mark.parametrize(("option", "row"), [("", 1000), ("--sanitize", 299_999)])
def test_a_write_to_what_a_scattered_kernel_reads_is_found(notebook, on_cpu, option, row):
    notebook.ok(f"""%%cuda --no-raise-error --result run {option}
        __global__ void sum(const int* values, int* total) {{
          for (int row = 0; row < 300'000; ++row) *total += values[2 * row];
        }}
        int main() {{
          int* values;
          cudaStream_t first, second;
          cudaMalloc(&values, 2'400'000), cudaMemset(values, 0, 2'400'000);
          cudaStreamCreate(&first), cudaStreamCreate(&second);
          sum<<<1, 1, 0, first>>>(values, values + 1);
          cudaMemsetAsync(values + 2 * {row}, 0, 4, second);
          cudaDeviceSynchronize();
        }}""")
    assert [each.kind for each in notebook.variables["run"].findings] == ["race between streams"]


PARTLY_PENDING = """%%cuda
#include <unistd.h>
#include <cstdio>
#include <iostream>
__global__ void first(int* values) {{ values[0] = 7; }}
int main() {{
  int* values;
  cudaMallocManaged(&values, 4 * sizeof(int));
  values[2] = 'k';
  first<<<1, 1>>>(values);
  {};
  cudaDeviceSynchronize();
}}"""


@pytest.mark.slow
@pytest.mark.parametrize("use", ['printf("%d", values[0])', "std::cout << *values << std::endl"])
def test_an_early_read_in_a_partly_pending_page_is_named(notebook, on_cpu, use):
    assert "missing synchronisation" in notebook.ok(PARTLY_PENDING.format(use)).text


@pytest.mark.slow
@pytest.mark.parametrize(
    "use", ["putchar(values[2])", "fwrite(values + 2, 1, 1, stdout)", "write(1, values + 2, 1)"]
)
def test_the_rest_of_that_page_is_the_hosts(notebook, on_cpu, use):
    cell = notebook.ok(PARTLY_PENDING.format(use))
    assert cell.stdout.strip() == "k" and "synchronisation" not in cell.text
