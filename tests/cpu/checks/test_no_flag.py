"""With no flag, what a GPU faults on fails the cell, and what it may let pass is a warning."""

import pytest
from support.cases import case_named, cases_in, correct_cases_in, run_case, run_cases
from support.tools import need

FOLDERS = ["accesses", "races", "host_code", "spins", "shuffles", "host_buffers", "printing"]
CASES = cases_in(*FOLDERS)
REFUSED = [case for case in CASES if "error" in case.marks]
TOLERATED = [case for case in CASES if case.marks and "error" not in case.marks]
ACCEPTED = correct_cases_in(*FOLDERS)


def check_refused(notebook, case, options=""):
    run = run_case(notebook, case, options)
    code = case.marks["error"][1]
    assert run.output == f"{case.name}: {code}\n"
    assert f"error {code}" in run.failure
    if "found" in case.marks:
        (finding,) = run.findings
        assert (finding.severity, finding.place.line) == ("error", case.marks["found"][0])


def check_tolerated(notebook, case, options=""):
    run = run_case(notebook, case, options)
    assert run.failure is None, run.output
    (finding,) = run.findings
    assert (finding.severity, finding.place.line, finding.kind) == ("warning", *case.marks["found"])


def check_accepted(notebook, case, options=""):
    run = run_case(notebook, case, options)
    assert (run.findings, run.failure) == ((), None), run.output


@pytest.mark.parametrize("case", REFUSED, ids=str)
def test_a_sure_fault_fails_with_its_error(notebook, on_cpu, case):
    check_refused(notebook, case)


@pytest.mark.gpu
@pytest.mark.faults
@pytest.mark.parametrize("case", [each for each in REFUSED if each.name != "plain_spin"], ids=str)
def test_a_gpu_faults_on_it_too(notebook, case):
    run = run_case(notebook, case, "--target gpu")
    code = case.marks["error"][1]
    assert run.output.endswith(f"{case.name}: {code}\n"), run.output
    assert f"error {code}" in run.failure


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", TOLERATED, ids=str)
def test_another_bug_is_a_warning(notebook, on_cpu, case):
    check_tolerated(notebook, case)


def test_a_barrier_is_advised_only_where_one_can_stand(notebook, on_cpu):
    for name, advice in [("one_store", "only one thread write"), ("in_step", "between them")]:
        (finding,) = run_case(notebook, case_named("races", name)).findings
        assert advice in finding.message


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("case", ACCEPTED, ids=str)
def test_a_correct_kernel_raises_nothing(notebook, either_device, case):
    check_accepted(notebook, case)


@pytest.mark.slow
def test_with_clang(notebook, on_cpu):
    options = f"-ccbin={need('clang++')}"
    for case in ACCEPTED:
        check_accepted(notebook, case, options)
    for case in TOLERATED:
        check_tolerated(notebook, case, options)
    # To Clang's callbacks a vector is any struct, and its builds keep constants apart from code.
    for case in REFUSED:
        if case.name not in ("misaligned_vector", "pointer_to_constant"):
            check_refused(notebook, case, options)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("name", [each for each in FOLDERS if each != "printing"])
def test_sanitize_fails_the_wrong_kernels_and_passes_the_rest(notebook, on_cpu, name):
    for case in cases_in(name):
        if case.marks:
            assert run_case(notebook, case, "--sanitize").failure, case.name
    run = run_cases(notebook, correct_cases_in(name), "--sanitize")
    assert (run.findings, run.failure) == ((), None), run.output


def test_the_checks_can_be_turned_off(notebook, on_cpu, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_NO_CHECKS", "1")
    run = run_case(notebook, case_named("races", "one_store"))
    assert (run.findings, run.failure) == ((), None)


def test_checked_and_unchecked_blocks_agree_to_the_last_bit(notebook, either_device):
    cell = notebook.ok("""%%cuda
        #include <cstdio>
        __device__ int blocks_run;
        __global__ void blend(const float* in, float* out) {
          static __device__ int threads_run;
          const float x = in[threadIdx.x];
          out[blockIdx.x * 256 + threadIdx.x] = x * x - 0.3f * x + 0.7f;
          if (atomicAdd(&threads_run, 1) % 256 == 0) atomicAdd(&blocks_run, 1);
        }
        int main() {
          float *in, *out;
          int differing = 0, blocks;
          cudaMallocManaged(&in, 1024), cudaMallocManaged(&out, 1024 * 1024);
          for (int i = 0; i < 256; ++i) in[i] = i / 7.0f;
          blend<<<1024, 256>>>(in, out);
          cudaMemcpyFromSymbol(&blocks, blocks_run, sizeof blocks);
          for (int i = 0; i < 1024 * 256; ++i) differing += out[i] != out[i % 256];
          printf("%d %d", differing, blocks);
        }""")
    assert cell.stdout.split() == ["0", "1024"]


def test_a_device_function_in_another_file_is_checked(notebook, on_cpu):
    notebook.ok("%%cuda -n put.cu\n__device__ void put(int* at) { *at = 0; }")
    notebook.ok("""%%cuda -n main.cu
        __device__ void put(int* at);
        __global__ void fill(int* values) { put(values + threadIdx.x); }
        int main() { int* values; cudaMalloc(&values, 4); fill<<<1, 1>>>(values + 1); }""")
    notebook.ok("%cuda_run put.cu main.cu --result run")
    files = {finding.place.file for finding in notebook.variables["run"].findings}
    assert any(file.endswith("put.cu") for file in files)


def test_a_limit_on_the_address_space_costs_only_the_checks(notebook, on_cpu):
    cell = notebook.ok("""%%cuda
        #include <sys/resource.h>
        #include <cstdio>
        __global__ void mark(char* bytes) { bytes[threadIdx.x] = 1; }
        int main() {
          const rlimit limit = {8ULL << 30, 8ULL << 30};
          setrlimit(RLIMIT_AS, &limit);
          char *bytes, first;
          cudaMalloc(&bytes, 1 << 28);
          mark<<<1, 32>>>(bytes);
          cudaMemcpy(&first, bytes, 1, cudaMemcpyDeviceToHost);
          printf("%d", first);
        }""")
    assert cell.stdout.strip() == "1"


@pytest.mark.parametrize(
    ("before", "launch"),
    [
        ("__global__ void set(int* at) { at[1] = 0; }", "set<<<1, 1>>>(one)"),
        ("static __global__ void set(int* at) { at[1] = 0; }", "set<<<1, 1>>>(one)"),
        ("template <class T> __global__ void set(T* at) { at[1] = 0; }", "set<<<1, 1>>>(one)"),
        (
            "template <class F> __global__ void call(F f) { f(); }",
            "call<<<1, 1>>>([=] __device__() { one[1] = 0; })",
        ),
    ],
    ids=["plain", "static", "template", "lambda"],
)
def test_a_kernel_that_only_main_uses_is_checked(notebook, on_cpu, before, launch):
    main = f"int main() {{ int* one; cudaMalloc(&one, 4); {launch}; }}"
    cell = notebook.ok(f"%%cuda --extended-lambda\n{before}\n{main}")
    assert "out-of-bounds write" in cell.text


@pytest.mark.parametrize("case", [each for each in TOLERATED if "far_" in each.name], ids=str)
def test_a_far_overrun_is_blamed_on_its_own_array(notebook, on_cpu, case):
    (finding,) = run_case(notebook, case).findings
    assert finding.allocation.startswith("480 bytes")


@pytest.mark.slow
def test_few_accesses_are_all_checked_however_long_the_computation(notebook, on_cpu):
    cell = notebook.ok("""%%cuda --args 998
        #include <cstdlib>
        __global__ void churn(unsigned* out, int wrong) {
          unsigned state = blockIdx.x;
          for (int round = 0; round < 250'000; ++round) state = state * 1664525 + 1;
          out[blockIdx.x == wrong ? 1000 : blockIdx.x] = state;
        }
        int main(int, char** argv) {
          unsigned* out;
          cudaMalloc(&out, 4000);
          churn<<<1000, 1>>>(out, atoi(argv[1]));
        }""")
    assert "out-of-bounds write" in cell.text


def test_sanitize_warns_of_a_read_whose_use_it_cannot_see(notebook, on_cpu):
    notebook.ok("""%%cuda --sanitize --result run
        __global__ void peek(int* out) {
          __shared__ int staged[2];
          staged[threadIdx.x] = 1;
          const int other = staged[threadIdx.x + 1];
          out[blockIdx.x] = blockIdx.x == gridDim.x ? other : 0;
        }
        int main() { int* out; cudaMalloc(&out, 160); peek<<<40, 1>>>(out); }""")
    (finding,) = notebook.variables["run"].findings
    assert (finding.kind, finding.place.line) == ("unused read of uninitialised memory", 5)


@pytest.mark.parametrize(
    ("kernel", "statements", "is_found"),
    [
        (
            "atomicAdd_system(at, 1)",
            "k<<<1, 32>>>(managed); __sync_fetch_and_add(managed, 1);",
            False,
        ),
        ("atomicAdd(at, 1)", "k<<<1, 32>>>(pinned); total = *pinned;", True),
        (
            "at[blockIdx.x * 256 + threadIdx.x] += 1",
            "k<<<256, 256>>>(managed); cudaDeviceSynchronize(); k<<<256, 256>>>(managed);"
            "for (int i = 0; i < 65536; ++i) total += managed[i];",
            True,
        ),
    ],
    ids=["system-wide atomics", "a sum in pinned memory", "after a warm-up"],
)
def test_which_missing_waits_are_found(notebook, on_cpu, kernel, statements, is_found):
    cell = notebook.ok(f"""%%cuda
        __global__ void k(int* at) {{ {kernel}; }}
        int main() {{
          int *managed, *pinned, total = 0;
          cudaMallocManaged(&managed, 1 << 18), cudaMallocHost(&pinned, 4);
          memset(managed, 0, 1 << 18), *pinned = 0;
          {statements}
          cudaDeviceSynchronize();
          return total < 0;
        }}""")
    assert ("missing synchronisation" in cell.stderr) == is_found, cell.stderr


@pytest.mark.slow
def test_a_kernel_may_give_its_child_a_string_of_its_own(notebook, on_cpu):
    cell = notebook.ok("""%%cuda -rdc=true
        #include <cstdio>
        __global__ void child(const char* text) { printf("%s %c", text, text[0]); }
        __global__ void parent() { child<<<1, 1>>>("mine"); }
        int main() { parent<<<1, 1>>>(); cudaDeviceSynchronize(); }""")
    assert cell.stdout.strip() == "mine m"


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--sanitize", "-p", "--trace"])
def test_a_host_pointer_fails_wherever_the_block_is_watched(notebook, on_cpu, option):
    cell = notebook.fails(f"""%%cuda {option}
        __global__ void clear(int* values) {{ values[threadIdx.x] = 0; }}
        int main() {{ int host[4]; clear<<<1, 4>>>(host); cudaDeviceSynchronize(); }}""")
    assert "host memory" in cell.text + cell.error
