"""What is said of a kernel that has a gang version."""

import pytest

MAIN = "int main() { int* p; cudaMalloc(&p, 256); k<<<2, 32>>>(p, 0); cudaDeviceSynchronize(); }"


def cell_with(statement, options):
    return f"""%%cuda --no-checks {options}
        __global__ void k(int* p, int zero) {{
          __syncthreads();
          {statement}
        }}
        {MAIN}"""


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("((int*)0)[threadIdx.x + zero] = 1;", "null pointer"),
        ("p[threadIdx.x] = threadIdx.x / zero;", "divided an integer by zero"),
        ("while (zero == 0) atomicAdd(p, 1);", "still running"),
    ],
)
def test_a_failure_names_its_line_and_block_but_no_thread(notebook, on_cpu, statement, cause):
    said = notebook.run(cell_with(statement, "--timeout 1")).text
    assert cause in said
    assert "line 4" in said
    assert "in block (" in said
    assert "thread (" not in said


@pytest.mark.parametrize(
    ("statement", "message"),
    [("p[threadIdx.x] = missing;", "error: "), ("int idle; p[threadIdx.x] = 1;", "warning: ")],
)
def test_the_compiler_says_each_thing_once(notebook, on_cpu, statement, message):
    said = notebook.run(cell_with(statement, "-Xcompiler -Wall,-Wextra")).text
    assert said.count(message) == 1
    assert "gang" not in said


def test_a_tile_that_is_narrower_than_a_gang_gets_no_warning(notebook, on_cpu):
    cell = notebook.ok("""%%cuda -Xcompiler -Wall,-Wextra
        __global__ void k(float* y) {
          __shared__ float tile[8][8];
          tile[threadIdx.y][threadIdx.x] = 1;
          __syncthreads();
          float sum = 0;
          for (int row = 0; row < 8; ++row) sum += cosf(row) * tile[row][threadIdx.x];
          y[threadIdx.y * 8 + threadIdx.x] = sum;
        }
        int main() { float* y; cudaMalloc(&y, 256); k<<<1, dim3(8, 8)>>>(y); }""")
    assert not cell.text.strip()
