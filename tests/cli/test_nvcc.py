"""The stand-in for nvcc."""

import os
import shutil
import subprocess

import pytest
from support.fakes import fake_driver, script
from support.programs import ANSWER, main, prints
from support.terminal import shell
from support.tools import need, need_no_gpu

PROJECT = {
    "scale.cuh": "#define FACTOR 7\n__device__ int scale(int);\nint answer();\n",
    "scale.cu": '#include "scale.cuh"\n__device__ int scale(int x) { return x * FACTOR; }\n',
    "kernel.cu": """#include "scale.cuh"
        __global__ void apply(volatile int* x) { x[threadIdx.x] = scale(6); }
        int answer() {
          int result, *x;
          cudaMalloc(&x, 4);
          apply<<<1, THREADS>>>(x);
          cudaMemcpy(&result, x, 4, cudaMemcpyDeviceToHost);
          return result;
        }""",
    "main.cpp": prints("answer()", "int answer();"),
    "Makefile": """\
THREADS = 1
app: main.o link.o libkernels.a
\tnvcc main.o link.o -L. -lkernels -o $@
libkernels.a: kernel.o scale.o
\tnvcc -lib $^ -o $@
link.o: kernel.o scale.o
\tnvcc -dlink $^ -o $@
%.o: %.cu
\tnvcc -dc -MMD -MP -DTHREADS=$(THREADS) $< -o $@
-include *.d
""",
}


@pytest.fixture(autouse=True)
def answer(folder):
    (folder / "a.cu").write_text(ANSWER)


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)


def test_a_notebook_needs_one_more_line(kernel, tmp_path):
    path = kernel.ok("os.environ['PATH']").value
    kernel.ok("%load_ext nvcc_plugin.shell")
    kernel.ok(f"%%writefile b.cu\n{ANSWER}")
    kernel.ok("os.environ['PATH'] = '/usr/local/cuda/bin:' + os.environ['PATH']")
    built = kernel.ok("!nvcc -arch=sm_35 b.cu -o b && ./b").stdout
    assert "has no sm_35" in built and "answer=42" in built
    assert "[CUDA memcpy HtoD]" in kernel.ok("!nvprof ./b").stdout
    assert "at most 1024 threads" in kernel.ok("%%bash\n./b 2000").stderr
    other = script(tmp_path / "nvcc", "true")
    for cell in (
        f"!cd . && {other} b.cu",
        f"%%bash\nexport PATH={tmp_path}:$PATH\nnvcc b.cu",
        f"os.environ['PATH'] = '{tmp_path}'\n!nvcc b.cu",
    ):
        before = kernel.ok("os.environ['PATH']").value
        assert f"called {other} and not the stand-in" in kernel.ok(cell).text
        kernel.ok(f"os.environ['PATH'] = {before}")
    assert not (kernel.folder / "src").exists()
    kernel.ok("%unload_ext nvcc_plugin.shell")
    assert kernel.ok("os.environ['PATH'].removeprefix('/usr/local/cuda/bin:')").value == path


def test_the_magics_never_take_a_stand_in_for_nvcc(notebook, monkeypatch):
    real = need("nvcc")
    monkeypatch.setenv("PATH", os.environ["PATH"])
    notebook.ok("%load_ext nvcc_plugin.shell")
    assert shutil.which("nvcc") != str(real)
    monkeypatch.setenv("NVCC_PLUGIN_NVCC", "nvcc")
    assert f", {real}\n" in notebook.ok("%cuda_info").stdout


def test_a_link_a_copy_or_a_wrapper_is_not_taken_for_the_real_tool(folder):
    need("nvcc")
    for name in ("link", "copy", "wrapper"):
        (folder / name).mkdir()
    done = shell("""own=$(command -v nvcc); ln -s "$own" link/nvcc; cp "$own" copy/nvcc
        printf '#!/bin/sh\\nexec "%s" "$@"\\n' "$own" > wrapper/nvcc; chmod +x wrapper/nvcc
        PATH=$PWD/link:$PWD/copy:$PWD/wrapper:$PATH CXX=nvcc timeout 100 nvcc -ptx a.cu""")
    assert ".entry" in (folder / "a.ptx").read_text(), done.stderr


@pytest.mark.quick_cases(2)
@pytest.mark.faults
@pytest.mark.parametrize(
    ("statements", "status", "words"),
    [
        ("k<<<1, 2000>>>(0); return 5;", 5, "`k` was not launched (cudaErrorInvalid"),
        ("k<<<1, 1>>>(0); cudaDeviceSynchronize();", 0, "Kernel `k` failed"),
        ("k<<<1, 2000>>>(0); abort();", -6, "at most 1024 threads"),
        ("cudaFree(argv);", 0, "Warning: cudaFree failed"),
        ("int* x; cudaMalloc(&x, 4); return *x;", -11, "cudaMemcpy"),
        ("return 3;", 3, ""),
    ],
)
def test_a_program_explains_itself_from_any_shell(folder, either_device, statements, status, words):
    (folder / "b.cu").write_text(main(statements, "__global__ void k(int* x) { *x = 1; }"))
    shell("nvcc b.cu -o b; mkdir elsewhere; mv b elsewhere; rm b.cu")
    bare = {k: v for k, v in os.environ.items() if k.startswith(("CUDA_", "LD_", "PYTHONPATH"))}
    done = subprocess.run(["./b"], cwd="elsewhere", env=bare, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr and bool(words) == bool(done.stderr), done.stderr
    assert "cell" not in done.stderr and "--sanitize" not in done.stderr


def test_a_program_whose_explainer_is_gone_still_tells(monkeypatch, tmp_path, on_cpu):
    shell("nvcc a.cu")
    data = (program := tmp_path / "notebook/a.out").read_bytes()
    program.write_bytes(data.replace(b"libexec/explain", b"libexec/missing"))
    assert "was not launched" in shell("./a.out 2000").stderr


def test_a_makefile_with_relocatable_code_and_a_library(folder, either_device):
    need("make")
    write(folder, PROJECT)
    assert shell("make -j2; ./app").stdout.endswith("\n42\n")
    write(folder, {"scale.cuh": PROJECT["scale.cuh"].replace("7", "8")})
    assert (
        shell("touch -d '1 minute ago' *.o *.a app *.c*; touch *.cuh; make; ./app").stdout[-3:]
        == "48\n"
    )


@pytest.mark.slow
def test_a_program_from_a_makefile_can_be_checked(folder, on_cpu):
    write(folder, PROJECT)
    report = shell("make -j2 THREADS=2; rm kernel.o link.o; compute-sanitizer ./app").stdout
    assert "out-of-bounds write in kernel `apply`" in report and "kernel.cu:2" in report


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("nvcc a.cu; ./a.out", "answer=42"),
        ("nvcc -run a.cu --run-args 1,0", "answer=42"),
        ("cp a.cu a.cpp; nvcc -x cu a.cpp --output-file=b; ./b", "answer=42"),
        ("mkdir o; nvcc --compile a.cu -odir o; cp o/a.o b.o; nvcc b.o -lcudart; ./a.out", "=42"),
        ("nvcc -lib a.cu -o liba.a; nvcc liba.a; ./a.out", "answer=42"),
        ("nvcc -c a.cu -MD -MF deps -MT goal; cat deps", "goal : \\\n    a.cu"),
        ("nvcc a.cu -gencode arch=compute_30,code=sm_30 -arch sm_80", "only the other"),
        ("nvcc a.cu --use_fast_math -keep -ewp", "--use_fast_math, -ewp, -keep have no effect"),
        ("echo 'raise SystemExit(9)' > json.py; nvcc a.cu; ./a.out", "answer=42"),
        ("nvcc -run a.cu -run-args '1 0' -time t.csv", "-time t.csv has no effect"),
        ("nvcc -x cu - -o b < a.cu; ./b", "answer=42"),
        ("nvcc -c a.cu -Xcompiler -MMD,--coverage; cat a.d", "--coverage has no effect"),
        ("mkfifo p; cat p > b & nvcc a.cu -o p; wait; test -p p; chmod +x b; ./b", "answer=42"),
        ("ln -s b link; nvcc a.cu -o link; test -L link; ./b", "answer=42"),
        ("nvcc --version", "Cuda compilation tools, release"),
    ],
)
def test_ways_to_call_it(on_cpu, line, output):
    done = shell(line)
    assert output in done.stdout and not done.stderr


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("nvcc", 2, "name a file"),
        ("nvcc gone.cu", 1, "there is no file gone.cu"),
        ("nvcc a.cu -o a.cu", 2, "would overwrite"),
        ("nvcc a.cu -o gone/a", 1, "there is no folder gone"),
        ("nvcc -c a.cu a.cu -o a.o", 2, "several sources"),
        ("nvcc a.cu -o .", 1, "it is a folder"),
        ("cp a.cu a.txt; nvcc a.txt", 2, "add -x cu"),
        ("nvcc -Xcompiler -fPIC,-shared a.cu", 1, "-shared needs a GPU"),
        ("nvcc -shared a.cu", 1, "-shared needs a GPU"),
        ("echo 'int f();' > f.cu; nvcc f.cu", 1, "compile only, with -c"),
        ("nvcc -arhc=sm_75 a.cu", 1, "Unknown option '-arhc=sm_75'. Did you mean -arch?"),
        ("nvcc -Wall a.cu", 1, "-Xcompiler -Wall"),
        ("touch h.h; echo '#include <h.h>' > f.cu; nvcc f.cu", 1, "Add -I."),
        ("NVCC_PLUGIN_TARGET=tpu nvcc a.cu", 2, "NVCC_PLUGIN_TARGET is wrong"),
    ],
)
def test_what_it_cannot_do_it_says(folder, on_cpu, line, status, words):
    assert words in shell(line, status).stderr
    assert (folder / "a.cu").read_text() == ANSWER


@pytest.mark.slow
def test_objects_that_do_not_fit_the_cpu_target_are_refused(folder, on_cpu):
    nvcc = need("nvcc")
    assert "holds code for a GPU" in shell(f"{nvcc} -c a.cu; nvcc a.o", 1).stderr
    query = main("cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);", "#include <cuda_runtime.h>")
    (folder / "q.cpp").write_text(query)
    assert "NVIDIA's headers" in shell(f"{nvcc} -c q.cpp; nvcc q.o", 1).stderr


@pytest.mark.slow
def test_an_installed_nvcc_judges_the_code_and_translates_it(folder):
    need("nvcc")
    need_no_gpu()
    (folder / "b.cu").write_text("void host() {}\n__global__ void k() { host(); }\nint main() {}")
    assert "b.cu:2: error: calling a __host__ function" in shell("nvcc b.cu", 1).stderr
    done = shell("nvcc -Xptxas -v a.cu")
    assert "registers" in done.stderr and done.stdout.count("\n") == 1 and "CPU" in done.stdout
    (folder / "old.cu").write_text("void wait() { cudaThreadSynchronize(); }")
    shell("nvcc -ptx old.cu; test -s old.ptx")
    assert shell("nvcc -E -arch=sm_35 a.cu").stdout.startswith("# ")


def test_with_a_gpu_it_gives_nvccs_binary_with_the_guard(folder, monkeypatch, tmp_path):
    need("nvcc")
    need_no_gpu()
    monkeypatch.setenv("LD_LIBRARY_PATH", fake_driver(tmp_path, capabilities=(86,)))
    write(
        folder, PROJECT | {"main.cpp": main("answer(); cudaThreadSynchronize();", "int answer();")}
    )
    done = shell("nvcc -arch=sm_35 -DTHREADS=1 -x cu main.cpp kernel.cu scale.cu -o app -Xptxas -v")
    assert ".target sm_86" in shell("nvcc -ptx -arch=sm_35 a.cu; cat a.ptx").stdout
    assert "has no sm_35, so sm_86 is used" in done.stdout and "for 'sm_86'" in done.stderr
    assert "removed cudaThreadSynchronize" in done.stdout and "CPU" not in done.stdout
    monkeypatch.delenv("LD_LIBRARY_PATH")
    assert "Kernel `apply` was not launched" in shell("./app").stderr


def test_nvccs_own_failure_keeps_its_status_and_gets_a_hint(folder, monkeypatch):
    need("nvcc")
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", "gpu")
    (folder / "b.cu").write_text("__global__ int k() {}")
    status = subprocess.run([need("nvcc"), "b.cu"], capture_output=True).returncode
    assert "Hint: A kernel returns void" in shell("nvcc b.cu", status).stderr


@pytest.mark.slow
def test_cmakes_cuda_language(folder, either_device):
    need("cmake")
    lists = """cmake_minimum_required(VERSION 3.18)
        project(app LANGUAGES CXX CUDA)
        set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
        add_compile_definitions(THREADS=1)
        add_executable(app main.cpp kernel.cu scale.cu)
        find_package(CUDAToolkit REQUIRED)
        target_link_libraries(app CUDA::cudart)
        set_target_properties(app PROPERTIES LINKER_LANGUAGE CUDA)"""
    write(folder, PROJECT | {"CMakeLists.txt": lists})
    assert shell("cmake -B build; cmake --build build -j2; build/app").stdout.endswith("\n42\n")


def test_a_program_explains_its_findings(on_cpu):
    done = shell("nvcc -c a.cu; nvcc a.o; ./a.out 2")
    assert "Warning: out-of-bounds read" in done.stderr and "a.cu:2" in done.stderr
    assert not shell("NVCC_PLUGIN_NO_CHECKS=1 ./a.out 2").stderr


def test_a_flag_that_the_cpu_target_follows_is_not_said_to_have_no_effect(on_cpu):
    said = shell("nvcc a.cu --default-stream per-thread --use_fast_math").stdout
    assert "nvcc: --use_fast_math has no effect" in said and "per-thread" not in said
