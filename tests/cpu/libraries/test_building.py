"""How programs that use cuBLAS, cuRAND, cuFFT or wmma are built, and what is refused."""

import platform
import subprocess
from pathlib import Path

import numpy
import pytest
from support.programs import main, prints
from support.terminal import shell
from support.tools import need, need_no_gpu

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.source.project import scan
from nvcc_plugin.targets.cpu.runtime_parts import libraries_used_by
from nvcc_plugin.targets.cpu.target import CpuTarget
from nvcc_plugin.targets.protocol import BuildRequest
from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.nvcc import find_nvcc

HEADERS = "".join(
    f"#include <{name}.h>\n" for name in ("cublasLt", "curand_kernel", "cufft", "mma")
)
SQUARE = """#include <cublas_v2.h>
float square(float number, cublasComputeType_t compute = CUBLAS_COMPUTE_32F) {
  const float one = 1, zero = 0;
  float* x;
  cudaMallocManaged(&x, 2 * sizeof *x);
  x[0] = number;
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, x, CUDA_R_32F, 1, x, CUDA_R_32F, 1,
               &zero, x + 1, CUDA_R_32F, 1, compute, CUBLAS_GEMM_DEFAULT);
  cudaDeviceSynchronize();
  return x[1];
}
"""
ALL_FOUR = main(
    """float* x;
    cudaMallocManaged(&x, 1024 * sizeof *x);
    multiply_ones<<<1, 32>>>(x);
    cufftHandle plan;
    cufftPlan1d(&plan, 16, CUFFT_R2C, 1);
    cufftExecR2C(plan, x, (cufftComplex*)(x + 256));
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, x + 512, 1);
    const float squared = square(7);
    printf("%g %g %g %d\\n", squared, x[0], x[256], x[512] > 0 && x[512] <= 1);""",
    SQUARE
    + HEADERS
    + """using namespace nvcuda::wmma;
    __global__ void multiply_ones(float* x) {
      fragment<matrix_a, 16, 16, 16, half, row_major> a;
      fragment<matrix_b, 16, 16, 16, half, row_major> b;
      fragment<accumulator, 16, 16, 16, float> c;
      fill_fragment(a, 1), fill_fragment(b, 1), fill_fragment(c, 0);
      mma_sync(c, a, b, c);
      store_matrix_sync(x, c, 16, mem_row_major);
    }""",
)


@pytest.fixture
def nvcc_without_cublas():
    need("nvcc")
    need_no_gpu()
    if any(Path(each, "cublas_v2.h").exists() for each in find_nvcc(Machine()).include_dirs):
        pytest.skip("needs a toolkit without cuBLAS")


@pytest.mark.usefixtures("nvcc_without_cublas")
class TestUnderAuto:
    def test_an_nvcc_without_the_header_does_not_stop_the_cell(self, notebook):
        cell = notebook.ok(f"%%cuda -lcublas\n{ALL_FOUR}")
        assert "49 16 256 1\n" in cell.stdout
        assert cell.text.count("not those that a GPU would draw") == 1
        assert "nvcc lacks cuBLAS" in cell.text
        assert "install" not in cell.text
        assert cell.stderr == ""

    @pytest.mark.slow
    def test_an_nvcc_without_the_library_still_judges_the_code(self, notebook):
        cell = notebook.ok(f"%%cuda -lcublas\n{prints(1, 'void f() { int unused; }')}")
        assert "never referenced" in cell.text
        error = notebook.fails("%%cuda -lcublas\nint f(); int main() { return f(); }").error
        assert "defined nowhere" in error
        assert "GPU" not in error

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("header", "statement", "words"),
        [
            ("cublas_v2", "nope = 1;", "nope"),
            ("cublas_v2", "cublasStrsm(CUBLAS_SIDE_LEFT);", "`cublasStrsm`"),
            ("cusparse", "cusparseHandle_t h;", "needs a GPU"),
            ("npp", "nppGetLibVersion();", "needs a GPU"),
        ],
    )
    def test_no_install_is_advised_that_cannot_help(self, notebook, header, statement, words):
        error = notebook.fails(f"%%cuda\n{main(statement, f'#include <{header}.h>')}").error
        assert words in error
        assert "install" not in error.lower()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("cublasLtHandle_t h; cublasLtCreate(&h); cublasLtMatmul(h);", "cublasLtMatmul"),
        ("cudaDataType type = CUDA_C_32F;", "CUDA_C_32F"),
        ("curandCreateGenerator(0, CURAND_RNG_QUASI_SOBOL32);", "CURAND_RNG_QUASI_SOBOL32"),
        ("using namespace nvcuda::wmma::experimental; precision::u4* p;", "u4"),
        ("nvcuda::wmma::bmma_sync(0);", "bmma_sync"),
    ],
)
def test_what_is_not_covered_is_refused_by_name(notebook, statement, name):
    error = notebook.fails(f"%%cuda --target cpu\n{main(statement, HEADERS)}").error
    assert f"`{name}`" in error
    assert "needs a GPU" in error
    assert len(error.splitlines()) <= 2


@pytest.mark.slow
def test_a_library_is_built_only_for_a_program_that_calls_it(folder):
    Path("main.cu").write_text(main("cufftDestroy(0);", HEADERS))
    objects = CpuTarget().compile(BuildRequest(scan(folder, [Path("main.cu")], []), Flags(())))
    assert libraries_used_by(each.path for each in objects) == {"cufft"}


@pytest.mark.slow
def test_the_stand_in_links_objects_and_archives(folder, on_cpu):
    Path("square.cpp").write_text(SQUARE)
    Path("main.cu").write_text(prints("int(f(7))", "float f(float);"))
    Path("f.cu").write_text('#include "square.cpp"\nfloat f(float x) { return square(x); }')
    script = "nvcc -c main.cu square.cpp; nvcc -lib f.cu -o libf.a; nvcc main.o -L. -lf -lcublas"
    assert shell(f"{script}; ./a.out").stdout.endswith("49\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "roots"), [("sm_75", "2049 2048 2049 2049"), ("sm_80", "2049 2048 2050 2048")]
)
def test_inputs_are_rounded_where_tensor_cores_would(notebook, architecture, roots):
    statements = "".join(
        f'printf("%g ", sqrt(square(2049, CUBLAS_COMPUTE_32F{kind})));'
        for kind in ("", "_FAST_16F", "_FAST_TF32", "_FAST_16BF")
    )
    cell = notebook.ok(f"%%cuda --target cpu -arch={architecture}\n{main(statements, SQUARE)}")
    assert cell.stdout.strip() == roots


@pytest.mark.slow
def test_a_module_may_call_a_library(notebook, on_cpu):
    notebook.ok("""%%cuda --module m
        #include <cublas_v2.h>
        #include <curand_kernel.h>
        __global__ void draw(float* x) {
          curandState state;
          curand_init(1, threadIdx.x, 0, &state);
          x[threadIdx.x] = curand_uniform(&state);
        }
        extern "C" void twice(float* x, int n) {
          const float two = 2;
          cublasHandle_t handle;
          cublasCreate(&handle);
          cublasSscal(handle, n, &two, x, 1);
          cublasDestroy(handle);
        }""")
    module, numbers = notebook.variables["m"], numpy.zeros(8, "f4")
    module.draw[1, 8](numbers)
    drawn = numbers.copy()
    module.twice(numbers, 8)
    assert len(set(drawn)) == 8
    assert list(numbers) == list(2 * drawn)


@pytest.mark.slow
@pytest.mark.parametrize("processor", ["Nehalem", "Haswell"])
def test_products_are_right_with_narrower_vectors(processor):
    """The kernel is chosen as the program runs, and this machine would only ever take one."""
    if platform.machine() != "x86_64":
        pytest.skip("needs an x86-64 machine")
    source = Path(__file__).parent / "drivers/ragged_product.cpp"
    request = BuildRequest(scan(source.parent, [Path(source.name)], []), Flags(()))
    program = CpuTarget().link(CpuTarget().compile(request), request)
    command = [need("qemu-x86_64"), "-cpu", processor, program.binary]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "0 0 wrong\n"
