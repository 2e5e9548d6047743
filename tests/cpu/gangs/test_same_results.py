"""A kernel's gang version gives just what its threads give one by one."""

import os

import pytest
from cpu.gangs.random_kernels import program, program_of
from support.tools import need

FIRST_SEED = int(os.environ.get("NVCC_PLUGIN_TEST_SEED", "0"))

DECLARATIONS = """
__constant__ unsigned table[4] = {3, 1, 4, 1};
constexpr float kWide = 32;
namespace tools {
__device__ unsigned block_sum(unsigned value) {
  __shared__ unsigned sums[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize + 3 * threadIdx.y;
  value = warp_sum(value, 16);
  if (lane == 0) sums[warp] = value;
  __syncthreads();
  value = sums[0];
  if (warp == 0) value += warp_sum(value + lane, 2);
  __syncthreads();
  return value;
}
}
using namespace tools;
struct Counter {
  unsigned count = 2;
  __device__ unsigned next() { return count++; }
};
__device__ unsigned voted(int tx) { if (tx % 2) return 0; return __ballot_sync(0x55555555, 1); }
const int kCount = 1024, kZero = 0;
namespace wide { constexpr int kEdge = 64; }
enum { kEdge = 8 };
template <int kCount> __device__ unsigned leading() {
  __syncthreads();
  return threadIdx.x < kCount;
}
struct View {
  const unsigned* data;
  __device__ unsigned read(int i) const { return data[i]; }
};
struct Stack {
  unsigned items[2], *top = items;
  __device__ void push(unsigned item) { *top++ = item; }
};
__device__ unsigned flat(uint3 thread, unsigned y) { return thread.x + y; }
__device__ const unsigned* place_of(const unsigned& value) { return &value; }
__device__ unsigned raised(unsigned& value) { return ++value; }
__device__ unsigned raised(const unsigned& value) { return value; }
__device__ float with_next(float const own) { return own + __shfl_xor_sync(~0U, own, 1); }
"""
FIT = {
    "a variable that hides another": "int i = gx + n; { int n = tx; out[id] = in[i] + n; }",
    "a formula whose parts change later": """
        int base = n; int i = base + tx; base += 5; __syncthreads(); out[id] = in[i] + base;""",
    "a load that a store outdates": """
        unsigned old = out[id]; out[id] = 4; __syncthreads(); out[id] += old;""",
    "a pointer to an earlier array": """
        unsigned words[2] = {in[tx], 3}, *p = words; __syncthreads(); out[id] = p[tx % 2];""",
    "a pointer that moves": """
        for (int k = 0; k < 3; ++k) { out[id] += in[tx]; __syncthreads(); in += n; }""",
    "a pointer that each thread moves": "in += tx; __syncthreads(); out[id] = *in;",
    "an index that wraps in an idle lane": """
        out[id] = threadIdx.x > 0 ? in[threadIdx.x - 1] : 9;""",
    "a division that only some lanes make": "if (tx) { int q = n / tx; out[id] = q; }",
    "a fraction of a thread's number": "if (tx / kWide > 0.3f) out[id] = 1;",
    "a negated thread's number": "if (-threadIdx.x / 32) out[id] = 1;",
    "a loop with no turn": "for (int k = 9; k < 3; ++k) out[id] += in[k + tx]; out[id] += 1;",
    "a return from a loop": """
        __syncthreads(); for (int k = 0; k < 9; ++k) { if (k * 9 > tx) return; ++out[id]; }
        out[id] = 50;""",
    "a loop that only a return ends": """
        for (int k = 0;; ++k) { if (k * 9 > tx) return; __syncthreads(); ++out[id]; }""",
    "lanes that part for good": """
        for (int i = tx; i < n; i += 32) out[id] += __shfl_down_sync(~0U, i, 4);""",
    "a sum over the block, twice": """
        if (blockDim.x < 32) return; out[id] = block_sum(tx); out[id] += block_sum(in[gx]);""",
    "an object": "Counter c; c.next(); __syncthreads(); out[id] = c.next() + tx;",
    "a table": """
        const int steps[] = {2, 5}; constexpr int kTurns = 2;
        for (int k = 0; k < kTurns; ++k) out[id] += in[tx + steps[k]] * table[k];""",
    "an array read as a vector": """
        unsigned words[6] = {in[tx], 1, 2, 3}; __syncthreads();
        const uint4 four = *reinterpret_cast<uint4*>(words); out[id] = four.x + four.w;""",
    "reals": """
        double sum = 0.5f * tx; while (sum < 60) sum = sum * 2 + 1;
        out[id] = __shfl_xor_sync(~0U, sum, 1) + sqrtf(16.0f * tx * tx);""",
    "two names for one array": """
        unsigned* same = out + in[0]; out[4 * own + 600] = 1; unsigned seen = same[4 * own + 600];
        out[4 * own + 601] = seen;""",
    "a template's parameter that hides a constant": "out[id] = leading<4>();",
    "a constant of another namespace": "if (tx < kEdge) out[id] = 1;",
    "a zero divisor behind a test": """
        if (n == 1 && tx % kZero == 0) return; out[id] = n == 1 ? in[tx + n / kZero] : 1;""",
    "a method that reads memory": """
        const View view = {out}; unsigned old = view.read(id); out[id] = 4; __syncthreads();
        out[id] += old;""",
    "an object that points into itself": """
        Stack s; s.push(tx); __syncthreads(); s.push(3); out[id] = s.items[0] + s.items[1];""",
    "the whole of threadIdx": "const int y = 1; unsigned v = flat(threadIdx, y); out[id] = v;",
    "a vote that is cut to an int": """
        out[id] = __ballot_sync(~0U, tx * 0.1f) + __any_sync(~0U, 1ULL * tx << 32);""",
    "an address taken through a const reference": """
        unsigned a = in[tx], b = tx; const unsigned *p = place_of(a), *q = place_of(b);
        __syncthreads(); out[id] = *p + *q;""",
    "a choice that is passed by reference": """
        unsigned a = 3, b = 4; out[id] = raised(tx % 2 ? a : b); out[id] += a;""",
    "names that are hidden only later": """
        out[id] = table[tx % 4] + Pair{1, 2}.a; __shared__ unsigned table[96]; typedef int Pair;
        table[own] = Pair(1); out[id] += table[own];""",
    "a const parameter of a function that waits": "out[id] = with_next(tx);",
    "a barrier that the idle threads skip": "if (tx < 20) { __syncthreads(); out[id] = tx; }",
    "counters in the style of C": """
        int j, k, spare; for (k = 0; k < 3; k++) for (j = k; j < 4; j++) out[id] += in[tx + j * k];
        if (tx % 2) for (k = tx; k < 50; k += 9) { if (k == 30) break; out[id] += k; }""",
    "a counter that an inner loop shares": """
        int k; __syncthreads(); for (k = 0; k < 9; k++) for (k = k + tx % 2; k < 4; k++) ++out[id];
        int j; for (j = 0; j < 9; j++) for (j = 20; j < 22; j++) out[id] += in[tx + j];""",
    "copies and cache hints": """
        float real = tx; unsigned bits = 0; memcpy(&bits, &real, 4); __syncthreads();
        __stcs(out + id, bits + __ldcs(in + tx));""",
    "a sum of products, which rounds once in each turn": """
        if (tx % 16 == 15) return;
        float sum = 0; for (int k = 0; k < n; ++k) sum += int(in[tx + k]) * float(int(in[k]));
        out[id] = __float_as_uint(sum);""",
}
UNFIT = {
    "a lock": """
        __syncthreads();
        for (bool done = false; !done;) if (!atomicCAS(out + 999, 0, 1)) {
          atomicAdd(out + 998, 1); atomicExch(out + 999, 0); done = true; }""",
    "a wait for a flag, behind a cast": """
        __syncthreads(); unsigned* flag = out + 990 + id / 96; if (own == 39) atomicExch(flag, 1);
        int seen; do seen = (int)atomicAdd(flag, 0); while (!seen);""",
    "work for the threads that skip a barrier": """
        if (own % 8) { __syncthreads(); out[id] = out[id & ~7]; } else out[id] = 5;""",
    "a shuffle in each arm": """
        if (tx % 2) out[id] = __shfl_xor_sync(~0U, 1, 1);
        else out[id] = __shfl_xor_sync(~0U, 2, 1);""",
    "a shuffle that only some reach": "out[id] = tx < 8 ? __shfl_sync(0xff, tx, 1) : 0;",
    "masks that differ": "out[id] = __ballot_sync(own % 32 < 8 ? 0xff : ~0xffU, tx % 3);",
    "a return before a vote": "out[id] = voted(tx);",
    "a reference that outlives a barrier": "unsigned& mine = out[id]; __syncthreads(); mine = tx;",
    "a lambda": "__syncthreads(); out[id] = [&] { return tx; }();",
    "a vote of the block": "out[id] = __syncthreads_count(tx % 3);",
}
# Only the compiler sees that these would be wrong.
MISLEADING = {
    "a change through a choice": "unsigned a = 1, b = 2; a++; (tx % 2 ? a : b) = 7; out[id] = a;",
    "a fraction in a step": "for (int i = tx - 9; i < 50; i += 7.5f) out[id] += in[i + 9];",
    "a fraction in an index": "int i = threadIdx.x - 3.5f; out[id] = in[i + 9];",
}


def versions_that_agree(notebook, source, options=""):
    """Whether each kernel has a gang version."""
    with_gangs, without = (
        notebook.ok(f"%%cuda --no-checks -w {options} {each}\n{source}").stdout.splitlines()
        for each in ("", "-DNVCC_PLUGIN_NO_GANGS")
    )
    assert [line[1:] for line in with_gangs] == [line[1:] for line in without]
    assert {line[0] for line in without} == {"0"}
    return [line[0] == "1" for line in with_gangs]


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def test_chosen_kernels(notebook, on_cpu, compiler):
    source = program_of([*FIT.values(), *UNFIT.values()], DECLARATIONS)
    found = versions_that_agree(notebook, source, f"-ccbin={need(compiler)}")
    assert [name for name, has in zip(FIT | UNFIT, found, strict=True) if has] == list(FIT)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", MISLEADING)
def test_a_wrong_guess_costs_only_the_gang_version(notebook, on_cpu, name):
    assert versions_that_agree(notebook, program_of([MISLEADING[name]])) == [False]


@pytest.mark.slow
def test_an_operator_that_asks_for_its_thread(notebook, on_cpu):
    operator = "__device__ unsigned operator+(Pair p) { return p.a + threadIdx.x; }"
    source = program_of(["const Pair p = {1, 2}; unsigned v = +p; out[id] = v;"], operator)
    assert versions_that_agree(notebook, source) == [False]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("declaration", "body"),
    [
        (
            "__device__ unsigned operator+(View view, int i) { return view.data[i]; }",
            "const View view = {out}; unsigned old = view + id; out[id] = 4; __syncthreads();"
            "out[id] += old + in[tx];",
        ),
        (
            "struct Tie { const unsigned* to; __device__ Tie(const unsigned& a) : to(&a) {} };",
            "unsigned value = in[tx]; Tie tie(value); __syncthreads(); out[id] = *tie.to;",
        ),
    ],
    ids=["operator", "constructor"],
)
def test_an_object_that_reads_memory_unseen(notebook, on_cpu, declaration, body):
    assert versions_that_agree(notebook, program_of([body], DECLARATIONS + declaration)) == [True]


@pytest.mark.slow
def test_a_method_of_cub_with_the_name_of_a_function(notebook, on_cpu):
    declarations = """#include <cub/cub.cuh>
        using Adder = cub::WarpReduce<unsigned, 8>;
        __device__ unsigned Sum(unsigned a) { return a + 1; }"""
    body = """__shared__ Adder::TempStorage room[12]; __syncthreads();
        const unsigned sum = Adder(room[own / 8]).Sum(Sum(tx)); if (tx % 8 == 0) out[id] = sum;"""
    assert versions_that_agree(notebook, program_of([body], declarations)) == [False]


@pytest.mark.slow
def test_an_argument_keeps_the_overloads_that_may_write(notebook, on_cpu):
    cell = notebook.ok("""%%cuda --no-checks
        #include <cstdio>
        struct View {
          int2* data;
          __device__ int2& operator[](int i) { return data[i]; }
          __device__ int2 operator[](int i) const { return data[i]; }
        };
        __global__ void k(View view) { view[threadIdx.x] = make_int2(threadIdx.x, 1); }
        int main() {
          View view;
          cudaMallocManaged(&view.data, 32 * sizeof(int2));
          k<<<1, 32>>>(view);
          cudaDeviceSynchronize();
          printf("%d", view.data[31].x);
        }""")
    assert cell.stdout.strip() == "31"


def test_a_few_random_kernels(notebook, on_cpu):
    assert any(versions_that_agree(notebook, program(FIRST_SEED, 4)))


@pytest.mark.slow
@pytest.mark.parametrize(("compiler", "offset"), [("g++", 1), ("g++", 2), ("clang++", 3)])
def test_more_random_kernels(notebook, on_cpu, compiler, offset):
    source = program(FIRST_SEED + offset, 25)
    assert sum(versions_that_agree(notebook, source, f"-ccbin={need(compiler)}")) > 12
