"""A cell means on the CPU what it means under nvcc."""

import pytest

CELL = "%%cuda --target cpu"


def test_kernel_output_waits_for_a_sync_and_comes_warp_by_warp(notebook):
    cell = notebook.ok(f"""{CELL}
#include <stdio.h>
__global__ void speak() {{
  if (threadIdx.x == 1) printf("only ");
  printf("a%d ", blockIdx.x * 2 + threadIdx.x);
  printf("b%d ", blockIdx.x * 2 + threadIdx.x);
}}
int main() {{ speak<<<2, 2>>>(); printf("host "); }}""")
    assert cell.stdout.split() == "host only a0 a1 b0 b1 only a2 a3 b2 b3".split()  # noqa: SIM905


def test_each_side_sees_its_own_cuda_arch(notebook):
    cell = notebook.ok(f"""{CELL} --arch sm_86
#include <stdio.h>
#if __CUDA_ARCH__ >= 800
__device__ int newer() {{ return 1; }}
#endif
#ifndef __CUDA_ARCH__
#include <string>
#endif
__host__ __device__ int side() {{
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__ + newer();
#else
  return __LINE__;
#endif
}}
__global__ void show() {{ printf("%d ", side()); }}
int main() {{
  show<<<1, 1>>>();
  cudaDeviceSynchronize();
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
#ifndef __CUDA_ARCH__
  printf("%s %d %d", std::to_string(side()).c_str(), device.minor, __builtin_LINE());
#endif
}}""")
    assert cell.stdout.split() == ["861", "13", "6", "23"]


def test_a_function_may_end_without_its_value(notebook):
    cell = notebook.ok(f"""{CELL}
#include <stdio.h>
__device__ int greet() {{ printf("device "); }}
__global__ void kernel() {{ greet(); printf("kernel "); }}
int run() {{ kernel<<<1, 1>>>(); cudaDeviceSynchronize(); }}
int main() {{ run(); puts("host"); }}""")
    assert cell.stdout == "device kernel host\n"
    assert "line 3" in cell.text


def test_an_error_after_a_launch_over_several_lines_keeps_its_line(notebook):
    cell = notebook.fails(f"""{CELL}
__global__ void kernel(int a,
                       int b) {{ __shared__ int tile[4]; }}
int main() {{ kernel
  <<<1,
     1>>>(1, 2);
  missing();
}}""")
    assert "line 7" in cell.error


def test_precompiled_headers_come_only_where_the_cell_has_them(notebook):
    use = 'int main() { printf("%d", int(std::vector<int>(3).size())); }'
    assert notebook.ok(f"{CELL}\n#include <cstdio>\n#include <vector>\n{use}").stdout.strip() == "3"
    assert "vector" in notebook.fails(f"{CELL}\n#include <cstdio>\n{use}").error

    steered = "#define _GLIBCXX_ASSERTIONS\n#include <cstdio>\n#define vector mine\n"
    own = "#undef vector\nint main() { return std::mine<int>().size(); }"
    notebook.ok(f"{CELL}\n{steered}#include <vector>\n{own}")

    (notebook.folder / "vector").write_text("#error the user's own\n")
    shadowed = notebook.fails(f"{CELL}\n#include <cstdio>\n#include <vector>\n{use}")
    assert "the user's own" in shadowed.error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "value", "shown"),
    [
        ("", "std::max(1.0, std::numeric_limits<double>::min())", "1"),
        ("", "std::beta(1.0, 2.0)", "0.5"),
        ("using namespace std;", "beta (1.0, 4.0)", "0.25"),
        ("", "std::cyl_bessel_jf(0, 0)", "1"),
        ("#include <ratio_of_mine.h>", "half()", "0.5"),
    ],
)
def test_all_of_cmath_is_there(notebook, monkeypatch, tmp_path_factory, start, value, shown):
    library = tmp_path_factory.mktemp("library")
    (library / "ratio_of_mine.h").write_text("double half() { return std::beta(1.0, 2.0); }")
    monkeypatch.setenv("CPATH", str(library))
    main = f'int main() {{ printf("%g", {value}); }}'
    cell = notebook.ok(f"{CELL}\n#include <cstdio>\n#include <cmath>\n{start}\n{main}")
    assert cell.stdout.strip() == shown


@pytest.mark.slow
def test_the_first_cell_on_two_cores_leaves_precompiling_to_the_next(
    notebook, monkeypatch, tmp_path_factory
):
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(cache))
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1}, raising=False)
    source = f"""{CELL} -DT=float
#include <cstdio>
#include <vector>
__host__ __device__ int side() {{
#ifdef __CUDA_ARCH__
  return 1;
#endif
}}
__global__ void show(T* x) {{ printf("%d %g", side(), x[threadIdx.x] = 2); }}
int main() {{
  std::vector<T*> x(1);
  cudaMalloc(&x[0], sizeof(T));
  show<<<1, 1>>>(x[0]);
}}"""
    first = notebook.ok(source)
    assert first.stdout.strip() == "1 2" and "warning" in first.text
    assert not any(cache.rglob("*.gch"))
    assert notebook.ok(f"{source}\n// Edited.").text == first.text
    assert any(cache.rglob("*.gch"))


def test_short_macros_do_not_break_the_headers(notebook):
    cell = notebook.ok(f"""{CELL} -DT=float -Dsize=3 -DKernel
#include <cstdio>
#define Launch 1
#define engine 2
__global__ void show(T value) {{ __shared__ T tile[size]; printf("%g", tile[0] = value); }}
int main() {{ show<<<Launch, Launch>>>(engine); }}""")
    assert cell.stdout.strip() == "2"


def test_c_and_cpp_files_link_with_device_code_from_several_files(notebook):
    files = {
        "plain.c": "int seven(void) { int class = 7; return class; }",
        "host.cpp": "#include <cuda_runtime.h>\nint wait() { return cudaDeviceSynchronize(); }",
        "device.cu": "__device__ int base = 30;\n__device__ int plus(int n) { return base + n; }",
        "main.cu": """#include <cstdio>
extern "C" int seven();
int wait();
extern __device__ int base;
__device__ int plus(int);
__global__ void show(int n) { printf("%d", plus(n) + base); }
int main() { show<<<1, 1>>>(seven()); return wait(); }""",
    }
    for name, text in files.items():
        notebook.ok(f"%%cuda -n {name}\n{text}")
    assert "67" in notebook.ok("%cuda_run --target cpu").stdout


def test_host_code_does_not_reach_a_device_variable_by_its_name(notebook):
    cell = notebook.ok(f"""{CELL}
#include <cstdio>
__device__ int count, table[2];
__global__ void add() {{ count += 5; table[1] += 7; }}
template <class T> int fetch(T& symbol) {{
  int value;
  cudaMemcpyFromSymbol(&value, symbol, sizeof value);
  return value;
}}
void own_names(int table) {{ int one = 1, count = 2; printf("%d ", one + count + table); }}
int main() {{
  count = 100;
  add<<<1, 1>>>();
  own_names(3);
  printf("%d %d %d", fetch(count), count, table[1]);
}}""")
    assert cell.stdout.split() == ["6", "5", "100", "0"]


def test_a_caret_after_rewritten_code_points_at_the_mistake(notebook):
    line = "__global__ void k() { __shared__ int s; printf(0); missing; }"
    error = notebook.fails(f"{CELL}\n#include <cstdio>\n{line}\nint main() {{}}").error.splitlines()
    shown = next(index for index, text in enumerate(error) if line in text)
    assert error[shown + 1].index("^") == error[shown].index("missing")


def test_a_shared_array_of_variable_size_is_explained(notebook):
    source = "__global__ void k(int n) { __shared__ int tile[n]; }\nint main() {}"
    assert "declare it extern __shared__" in notebook.fails(f"{CELL}\n{source}").error


def test_unset_shared_memory_is_named_unless_the_checks_are_off(notebook):
    source = """
#include <cstdio>
__global__ void count() {
  __shared__ int leftover, slots[64];
  slots[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) printf("%d ", slots[1] + leftover), ++leftover;
}
int main() { count<<<1, 64>>>(); count<<<1, 64>>>(); }"""
    assert "uninitialised" in notebook.ok(CELL + source).text
    assert notebook.ok(f"{CELL} --no-checks{source}").stdout.split() == ["1", "1"]
