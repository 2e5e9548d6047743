"""With no nvcc, code that confuses host and device is still named, and valid code is left alone."""

import random
import re
import subprocess

import pytest
from support.fakes import hide_nvidia_tools
from support.tools import has_gpu, need

import nvcc_plugin

HEADERS = "".join(
    f"#include <{name}>\n"
    for name in ("algorithm", "array", "cassert", "cmath", "iostream", "vector")
)
RELAXED = "--expt-relaxed-constexpr"
FIRST_LINE = HEADERS.count("\n") + 1

# In each, the mistake is on the second line.
REFUSED = {
    "the C library": ("__global__ void k(int* y) {\n*y = rand(); }", "`rand`. For random"),
    "the user's function": (
        "int twice(int n) { return 2 * n; }\n__device__ int f(int n) { return twice(n); }\n"
        "__global__ void k(int* y) { *y = f(1); }",
        "device code calls the host function `twice`. Mark it __device__",
    ),
    "a device function": (
        "__device__ int twice(int n) { return 2 * n; }\nint f() { return twice(1); }",
        "host code calls the device function `twice`",
    ),
    "another file's": (
        "namespace far { int get(); }\n__global__ void k(int* y) { *y = far::get(); }",
        "`far::get`",
    ),
    "the host's overload": (
        "__device__ int f(int) { return 1; } int f(double) { return 2; }\n"
        "__global__ void k(int* y) { *y = f(1) + f(1.0); }",
        "`f`",
    ),
    "a constructor": (
        "struct Point { int x; Point(int n) : x(n) {} };\n"
        "__global__ void k(int* y) { *y = Point(1).x; }",
        "`Point::Point`",
    ),
    "an operator, through a template": (
        "struct Twice { int operator()(int n) { return 2 * n; } };\n"
        "template <class F> __global__ void k(F f, int* y) { *y = f(1); }\n"
        "void go(int* y) { k<<<1, 1>>>(Twice(), y); }",
        "`Twice::operator()`",
    ),
    "a lambda with no __device__": (
        "\ntemplate <class F> __global__ void k(F f, int* y) { *y = f(1); }\n"
        "void go(int* y) { k<<<1, 1>>>([](int n) { return n; }, y); }",
        "__device__ after its brackets",
    ),
    "from a device lambda": (
        "template <class F> __global__ void k(F f) { f(); }\n"
        'void go(int* y) { k<<<1, 1>>>([=] __device__() { *y = atoi("1"); }); }',
        "`atoi`",
    ),
    "std::swap": ("__global__ void k(int* y) {\nstd::swap(y[0], y[1]); }", "`std::swap`"),
    "a vector": (
        "using namespace std;\n__global__ void k(vector<int>* v) { (*v)[0] = 1; }",
        "`std::vector::operator[]`. Pass a pointer",
    ),
    "a stream": ("__global__ void k() {\nstd::cout << 1; }", "print with printf"),
    "CUDA's host call": (
        "__global__ void k(int* y) {\ncudaMemcpy(y, y + 1, 4, cudaMemcpyDefault); }",
        "`cudaMemcpy`",
    ),
    "CUDA's device function": ("void count(int* y) {\natomicAdd(y, 1); }", "`atomicAdd`"),
    "a forced inline": (
        "__device__ __forceinline__ int one() { return 1; }\nint f() { return one(); }",
        "`one`",
    ),
}

ARCHITECTURE = "#if __CUDA_ARCH__ >= 700\n{}\n#else\n{}\n#endif\n"
TILE_MACRO = ARCHITECTURE.format("#define TILE 64", "#define TILE 32")
TILE_CONSTANT = ARCHITECTURE.format("constexpr int TILE = 64;", "constexpr int TILE = 32;")
USES_TILE = "__global__ void k() { assert(TILE); }\n"
KERNEL = "__global__ void k() {}\n"

# In each, the mistake is on the last line.
WARNED = {
    "a shape given to a dim3": (KERNEL + "dim3 block = (16, 8);", "`8`. Write `dim3(16, 8)`"),
    "a macro's two values": (
        TILE_MACRO + USES_TILE + "void go() { k<<<128 / TILE, TILE>>>(); }",
        "disagree on TILE: it is 32 in host code and 64 on the device",
    ),
    "a shape in a launch": (KERNEL + "void go() { k<<<1, (4, 2)>>>(); }", "`dim3(4, 2)`"),
    "a shape in a constructor": ("void go(int n) { dim3 a(1), b((n / 2, n, 1)); }", "n / 2, n, 1"),
    "a shape in a temporary": ("auto block = dim3((4, 2));", "`dim3(4, 2)`"),
    "a shape that is assigned": ("void go() { dim3 b;\nb = (4, 2); }", "`dim3(4, 2)`"),
    "a macro's, through variables": (
        TILE_MACRO + USES_TILE + "void go() { int n = 128 / TILE; dim3 g(n);\nk<<<g, 1>>>(); }",
        "disagree on TILE",
    ),
    "a constant's two values": (
        TILE_CONSTANT + USES_TILE + "void go() { k<<<1, TILE>>>(); }",
        "disagree on TILE",
    ),
    "a template's argument": (
        TILE_MACRO + "template <int> __global__ void k() {}\nvoid go() { k<TILE><<<1, 1>>>(); }",
        "disagree on TILE",
    ),
    "a host call from either side": (
        "__host__ __device__ int f(); __global__ void k(int* y) { *y = f(); }\n"
        "__host__ __device__ int f() { return rand(); }",
        "`rand`",
    ),
    "a device call from a template": (
        "__device__ int one(int) { return 1; } template <class T> T f();\n"
        "int g() { return f<int>(); }\n"
        "template <class T> T f() { return one(T()); }",
        "`one`",
    ),
    "a host call that no kernel reaches": ("__device__ int f() { return rand(); }", "`rand`"),
    "a call that needs a flag": (
        "__global__ void k(int* y) { *y = std::max(*y, 1); }",
        "`std::max`. As it is constexpr",
    ),
    "a variable that is read": (
        "__device__ int n;\nint f() { return n + 1; }",
        "`n` is a __device",
    ),
    "an array that is written": ("__constant__ int a[2];\nvoid f() { a[0] = 1; }", "ToSymbol"),
}

VALID = """
#include <cstring>
int max(int, int);
int scale(double) { return 1; }
__device__ int scale(int n) { return n; }
constexpr int three() { return 3; }
struct Owner {
  int* y;
  Owner(int* to) : y(to) {}
  Owner(const Owner& other) : y(other.y) {}
  ~Owner() {}
  int size() const { return 1; }
};
struct Plain {
  int n = 1;
  std::array<int, 2> pair{};
  __device__ int size() const { return n; }
};
template <class T> __host__ __device__ int size_of(const T& thing) { return thing.size(); }
template <class T> __device__ int special(T) { return 0; }
template <> __device__ int special(char) { return 1; }
__device__ int declared_first(int);
__host__ __device__ int either() {
#ifdef __CUDA_ARCH__
  return scale(1);
#else
  return rand() >= 0;
#endif
}
#ifdef __CUDA_ARCH__
#define SIDE 2
#else
#define SIDE 1
#endif
__device__ int table[4], count;
template <int* Where> struct At {};
template <class F> __global__ void apply(F f) { f(); }
__global__ void k(Owner owner, float x) {
  Plain first, second = first;
  first = std::move(second);
  auto inner = [&](int n) { return scale(n) + three() + size_of(first) + special('a'); };
  int* heap = new int(std::max(inner(1), 2));
  assert(heap);
  x = std::sqrt(x) + std::abs(-1) + fdimf(x, 1) + lgamma(x) + std::pow(x, 2) + llabs(-1) + j0f(x);
  memcpy(owner.y, heap, sizeof(int));
  *owner.y += declared_first(either()) + first.pair[0] + std::isnan(x) + SIDE;
  *heap = strlen("abc") + max(1, 2) + rsqrtf(x);
  delete heap;
}
__device__ int declared_first(int n) { return n; }
int main() {
  int *y, n = 0, values[sizeof table / sizeof(table[0])] = {};
  cudaMallocManaged(&y, sizeof(int));
  Owner owner(y);
  decltype(count) copy = size_of(owner) + scale(1.0) + either() + SIDE;
  dim3 grid = (n++, 1), block((n + 1) / 2, (n));
  cudaMemcpyToSymbol(table, values, sizeof(table));
  [[maybe_unused]] At<&count> at;
  k<<<grid, block>>>(owner, 1);
  apply<<<1, 1>>>([=] __device__() { *y += scale(1); });
  cudaDeviceSynchronize();
  std::cout << *y << ' ' << copy;
}
"""

ONE_SIDED_INITIALIZERS = """
struct Host { int side; Host() : side(TILE) {} explicit Host(int); static inline int all = TILE; };
Host::Host(int more)
    : side{TILE + more} {}
struct Device { int side; __device__ Device() : side(TILE) {} };
struct Chosen {
  int id = 2;
#ifdef __CUDA_ARCH__
  Chosen() : id(1) {}
#else
  Chosen() {}
#endif
};
int on_host = TILE, braced{TILE};
int lone
#ifdef __CUDA_ARCH__
    = 1
#endif
    ;
__device__ int on_device = TILE;
__global__ void k() { printf("%d %d %d | ", TILE, Device().side, on_device); }
int main() {
  k<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("%d %d %d %d %d", Host().side, Host::all, Host(1).side, on_host, braced);
  printf(" %d %d", Chosen().id, lone);
}
"""

INITIALIZERS = {
    "a member's, on one side": ("int id = threadIdx.x;", "int id;"),
    "a member's": ("int id = 1;", "int id = 2;"),
    "a braced one": ("int id{1};", "int id{2};"),
    "a constructor's": tuple(
        f"__host__ __device__ Worker() : id({n}) {{}} int id;" for n in (1, 2)
    ),
    "a constexpr one's": tuple(f"constexpr Worker() : id{{{n}}} {{}} int id;" for n in (1, 2)),
    "a constructor's, on one side": tuple(
        f"__host__ __device__ Worker() {each} {{}} int id;" for each in (": id(1)", "")
    ),
    "a default argument": ("void set(int id = 1);", "void set(int id = 2);"),
}


@pytest.fixture
def run(tmp_path):
    """Naming the CPU target keeps nvcc out."""

    def run(source, headers=HEADERS, target="cpu", **options):
        options["target"] = target
        main = "" if "main(" in source else "\nint main() {}"
        return nvcc_plugin.run(source=headers + source + main, cwd=tmp_path, check=False, **options)

    return run


@pytest.fixture
def clang():
    return ["-ccbin", need("clang++")]


def nvcc_accepts(source, folder):
    (folder / "case.cu").write_text(HEADERS + source)
    command = [need("nvcc"), "--extended-lambda", RELAXED, "-c", "case.cu"]
    return not subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("name", REFUSED)
def test_a_call_across_the_sides_fails_the_build(run, name):
    source, words = REFUSED[name]
    failure = run(source).failure
    assert words in failure
    assert f"line {FIRST_LINE + 1}: error" in failure
    assert failure.count("error") == 1


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("name", WARNED)
def test_a_mistake_that_nvcc_may_pass_is_named(run, name):
    source, words = WARNED[name]
    result = run(source)
    (notice,) = result.notices
    assert not result.failure
    assert words in notice
    assert f"line {FIRST_LINE + len(source.splitlines()) - 1}:" in notice


@pytest.mark.slow
def test_only_the_comma_operator_is_taken_for_a_wrong_shape(run):
    draw = random.Random(1)
    sizes = ("n", "2", "(n + 1) / 2", "min(n, 4)", "(n)", "(unsigned)ceil(n / 2.0)", "n <= 2")
    places = (
        "dim3 b = {};",
        "dim3 a, b({});",
        "dim3 b; b = {};",
        "k<<<{}, 1>>>();",
        "f(dim3({}));",
    )
    lines, wrong = [KERNEL.strip() + " void f(dim3) {} void go(int n) {"], set()
    for number in range(2, 100):
        parts, lead = draw.choices(sizes, k=draw.randint(1, 3)), draw.choice(["", "dim3"])
        lines.append("{ " + draw.choice(places).format(f"{lead}({', '.join(parts)})") + " }")
        wrong |= {number} if len(parts) > 1 and not lead else set()
    result = run("\n".join([*lines, "}"]), headers="")
    assert not result.failure
    assert set(map(int, re.findall(r"At line (\d+)", "".join(result.notices)))) == wrong


@pytest.mark.slow
def test_a_machine_with_no_nvcc_names_it_too(run, tmp_path, monkeypatch):
    hide_nvidia_tools(monkeypatch, tmp_path)
    source, words = REFUSED["the C library"]
    assert words in run(source, headers="", target="cpu" if has_gpu() else "auto").failure


@pytest.mark.slow
def test_valid_code_is_left_alone(run):
    result = run(VALID, compiler_args=RELAXED)
    assert (result.output, result.failure, result.notices) == ("10 4", None, ())


@pytest.mark.slow
def test_with_clang(clang, run):
    assert run(VALID, compiler_args=clang).failure is None
    for name in ("the user's function", "std::swap", "a device function"):
        source, words = REFUSED[name]
        assert words in run(source, compiler_args=clang).failure


@pytest.mark.slow
def test_nvcc_agrees(tmp_path):
    assert nvcc_accepts(VALID, tmp_path)
    assert nvcc_accepts(WARNED["a device call from a template"][0], tmp_path)
    for name in ("std::swap", "CUDA's host call", "CUDA's device function"):
        assert not nvcc_accepts(REFUSED[name][0], tmp_path), name


@pytest.mark.slow
def test_a_cached_build_says_the_same(run):
    for source, _ in (REFUSED["the C library"], WARNED["a shape in a launch"]):
        first, second = run(source), run(source)
        assert first.failure or first.notices
        assert (first.failure, first.notices) == (second.failure, second.notices)


@pytest.mark.slow
def test_where_nvcc_judges_its_word_counts_and_our_notes_stay(tmp_path):
    need("nvcc")

    def judged(source):
        return nvcc_plugin.run(source=source + "\nint main() {}", cwd=tmp_path, check=False)

    assert "is not allowed" in judged(REFUSED["the C library"][0]).failure
    source, words = WARNED["a macro's two values"]
    result = judged("#include <cassert>\n" + source)
    assert result.target == "gpu" or words in "".join(result.notices)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", INITIALIZERS)
def test_an_initializer_that_differs_is_refused(run, name):
    source = "struct Worker {\n" + ARCHITECTURE.format(*INITIALIZERS[name]) + "};"
    failure = run(source, headers="").failure
    assert "line 3: error" in failure
    assert "cannot change a member's initializer" in failure


@pytest.mark.slow
@pytest.mark.parametrize("definition", [TILE_MACRO, TILE_CONSTANT], ids=["macro", "constant"])
@pytest.mark.parametrize("member", [" = TILE;", "; __host__ __device__ Tile() : side(TILE) {}"])
def test_so_is_one_that_uses_a_value_that_differs(run, definition, member):
    failure = run(f"{definition}struct Tile {{ int side{member} }};", headers="").failure
    assert "line 6: error" in failure


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("definition", [TILE_MACRO, TILE_CONSTANT], ids=["macro", "constant"])
def test_an_initializer_that_runs_on_one_side_has_that_sides_value(run, definition):
    result = run(definition + ONE_SIDED_INITIALIZERS, headers="#include <cstdio>\n")
    assert (result.output, result.failure) == ("64 64 64 | 32 32 33 32 32 2 0", None)
    assert result.notices == ()
