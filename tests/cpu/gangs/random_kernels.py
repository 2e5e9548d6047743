"""Seeded kernels that have no race, and mix all that a gang version treats in its own way."""

import random
from typing import NamedTuple

_HEAD = r"""
#include <cstdio>
constexpr int kWarp = 32, kInputs = 4096, kMostThreads = 1024;
struct Pair { unsigned a, b; };
__device__ unsigned mix(unsigned a, unsigned b) { return a * 31 + (b ^ 5); }
__device__ void bump(unsigned& a, unsigned by) { a += by; }
__device__ unsigned where() { return threadIdx.x + 3 * threadIdx.y; }
template <class T> __device__ T warp_sum(T value, int first) {
  for (int reach = first; reach > 0; reach >>= 1) value += __shfl_xor_sync(~0U, value, reach);
  return value;
}
template <int Turn> __device__ unsigned passed_round(unsigned value, unsigned* board) {
  const unsigned count = blockDim.x * blockDim.y, own = threadIdx.y * blockDim.x + threadIdx.x;
  board[own] = value;
  __syncthreads();
  value = board[(own + Turn) % count];
  __syncthreads();
  return value;
}
using Kernel = void (*)(const unsigned*, unsigned*, int, unsigned);
void run(Kernel kernel) {
  static unsigned *in, *out;
  if (!in) cudaMallocManaged(&in, kInputs * 4), cudaMallocManaged(&out, (kMostThreads + 1) * 4);
  for (int i = 0; i < kInputs; ++i) in[i] = i * 2654435761U >> 7;
  printf("%d", nvcc_plugin::engine::find_kernel((void*)kernel)->gangs.run != nullptr);
  for (dim3 block : {dim3(96), dim3(32, 3), dim3(16, 4), dim3(40)}) {
    for (int i = 0; i <= kMostThreads; ++i) out[i] = 0;
    kernel<<<dim3(2, 2), block>>>(in, out, 75, 3);
    unsigned hash = cudaDeviceSynchronize();
    for (int i = 0; i <= kMostThreads; ++i) hash = hash * 33 + out[i];
    printf(" %u", hash);
  }
  puts("");
}
"""
_OPENING = """
  const int tx = threadIdx.x, own = threadIdx.y * blockDim.x + tx;
  int gx = blockIdx.x * blockDim.x + threadIdx.x;
  const int id = (blockIdx.y * 2 + blockIdx.x) * 96 + own;
"""
_BOARD = "__shared__ unsigned board[96]; board[own] = 0; __syncthreads();"


class Place(NamedTuple):
    values: tuple = ("seed",)
    """Variables that may be written."""
    indexes: tuple = ("tx", "gx", "threadIdx.x")
    """Small numbers that are never negative."""
    uniforms: tuple = ("n", "blockIdx.x", "blockIdx.y", "7")
    together: str = "block"
    """The threads that are sure to be here together."""
    in_loop: bool = False
    depth: int = 0


def program(seed, count):
    draw = random.Random(seed)
    return program_of([_BOARD + _Kernel(draw).block(Place(), 7) for _ in range(count)])


def program_of(bodies, declarations=""):
    """It prints a line for each kernel: 1 if it has a gang version, then hashes of its results."""
    parameters = "const unsigned* in, unsigned* out, int n, unsigned seed"
    kernels = "".join(
        f"__global__ void k{number}({parameters}) {{{_OPENING}{body}}}\n"
        for number, body in enumerate(bodies)
    )
    calls = "".join(f"run(k{number});" for number in range(len(bodies)))
    return f"{_HEAD}{declarations}\n{kernels}int main() {{ {calls} }}\n"


class _Kernel:
    def __init__(self, draw):
        self.draw, self.names = draw, 0
        self.has_warp_calls = draw.random() < 0.4

    def block(self, place, most=3):
        lines = []
        for _ in range(self.draw.randint(1, most)):
            line, place = self.statement(place)
            lines.append(line)
        total = " ^ ".join(place.values[-3:])
        return "\n".join([*lines, f"out[id] = out[id] * 3 + ({total});\n"])

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def uniform(self, place):
        a, b = self.draw.choices(place.uniforms, k=2)
        return self.draw.choice([a, f"({a} + {b})", f"(in[{a} & 63] & 15)", f"mix({a}, {b})"])

    def value(self, place, depth=0):
        pick = self.draw.choice
        index, variable, uniform = pick(place.indexes), pick(place.values), pick(place.uniforms)
        simple = [variable, f"unsigned({index})", f"unsigned({self.uniform(place)})"]
        simple += [f"in[{index} + ({uniform} & 31)]", f"in[{variable} % kInputs]"]
        simple += [f"({index} > 2 ? in[{index} - 3] : 1)", f"in[2 * {index} + 200 - tx]"]
        if depth > 1 or self.draw.random() < 0.4:
            return pick(simple) if self.draw.random() < 0.95 else "where()"
        a, b = self.value(place, depth + 1), self.value(place, depth + 1)
        return pick([f"({a} + {b})", f"({a} * 3 ^ {b})", f"mix({a}, {b})", f"({a} / ({b} | 1))"])

    def condition(self, place):
        """With the threads that agree on it."""
        index = self.draw.choice(place.indexes)
        return self.draw.choice(
            [
                (f"{self.uniform(place)} % 3", "block"),
                (f"{self.uniform(place)} & 1", "block"),
                (f"{index} < n", "none"),
                (f"{index} > 4 && (tx < 70 || gx % 2)", "none"),
                (f"{self.value(place)} & 4", "none"),
                ("threadIdx.y == 1", "none"),
                ("own < kWarp", "warp"),
                ("own / 32 == 1", "warp"),
            ]
        )

    def inside(self, place, together="block", **changes):
        order = ["none", "warp", "block"]
        least = min(place.together, together, key=order.index)
        return place._replace(together=least, depth=place.depth + 1, **changes)

    def statement(self, place):
        kinds = [self.declaration] * 4 + [self.assignment] * 4 + [self.jump]
        kinds += [self.branch, self.branch, self.loop, self.loop] * (place.depth < 3)
        kinds += [self.barrier] * 2 * (place.together == "block")
        kinds += [self.warp_call] * 2 * (place.together != "none" and self.has_warp_calls)
        made = self.draw.choice(kinds)(place)
        return made if isinstance(made, tuple) else (made, place)

    def declaration(self, place):
        name, other, value = self.name(), self.name(), self.value(place)
        index, uniform = self.draw.choice(place.indexes), self.uniform(place)
        text, field, added = self.draw.choice(
            [
                (f"unsigned {name} = {value};", "values", name),
                (f"unsigned {name} = {uniform};", "values", name),
                (f"auto {name} = {value};", "values", name),
                (f"unsigned {name} = {value}, *{other} = &{name};", "values", f"(*{other})"),
                (f"unsigned {name}[3] = {{1, {value}}};", "values", f"{name}[tx % 3]"),
                (f"Pair {name} = {{{value}, 2}};", "values", f"{name}.a"),
                (f"const unsigned {name} = {uniform};", "uniforms", name),
                (f"int {name} = {index} + (n & 7);", "indexes", name),
                (f"size_t {name} = 1 + {index};", "indexes", name),
                (f"unsigned {name} = {index} * 2 / 3;", "indexes", name),
            ]
        )
        return text, place._replace(**{field: (*getattr(place, field), added)})

    def assignment(self, place):
        target, value = self.draw.choice(place.values), self.value(place)
        return self.draw.choice(
            [
                f"{target} += {value};",
                f"{target} = {value};",
                f"{target} ^= {self.uniform(place)};",
                f"++{target};",
                f"bump({target}, {value});",
                f"atomicAdd(out + kMostThreads, {value});",
                f"{{ unsigned tx = {value}; out[id] += tx; }}" if "tx" not in value else ";",
                f"switch ({value} % 3) {{ case 0: {target} += 2; break; default: {target} *= 5; }}",
            ]
        )

    def jump(self, place):
        condition, together = self.condition(place)
        if place.in_loop and (together == place.together == "block" or place.in_loop == "alone"):
            return f"if ({condition}) {self.draw.choice(['break', 'continue'])};"
        return f"if (({condition}) && {self.value(place)} % 5 == 0) return;"

    def branch(self, place):
        condition, together = self.condition(place)
        inner = self.inside(place, together)
        text = f"if ({condition}) {{ {self.block(inner)} }}"
        if self.draw.random() < 0.2:
            condition, together = self.condition(place)
            inner = self.inside(inner, together)
            text += f" else if ({condition}) {{ {self.block(inner)} }}"
        return text + f" else {{ {self.block(inner)} }}" * (self.draw.random() < 0.4)

    def loop(self, place):
        k, index = self.name(), self.draw.choice(place.indexes)
        alone = self.inside(place, "none", in_loop="alone", indexes=(*place.indexes, k))
        counted = self.inside(place, in_loop=True, uniforms=(*place.uniforms, k))
        uncounted = alone._replace(indexes=place.indexes)
        again = f"for ({k} = 2; {k} > 0; --{k}) out[id] += in[tx + {k}];"
        head, inner, end = self.draw.choice(
            [
                (f"for (int {k} = 0; {k} < 3; ++{k})", counted, ""),
                (f"for (unsigned {k} = n; {k} > 8; {k} >>= 1)", counted, ""),
                (f"int {k}; for ({k} = 0; {k} < 3; {k}++)", counted, ""),
                (f"int {k}; for ({k} = {index}; {k} < 99; {k} += 40)", alone, again),
                (f"int {k}; for ({k} = 1; {k} < 3; {k}++)", alone, f"out[id] += {k};"),
                (f"int {k} = 2; do", counted, f"while (--{k} > 0);"),
                (f"for (int {k} = 0; {k} < 3; ++{k})", alone, ""),
                (f"for (int {k} = {index}; {k} < 230; {k} += blockDim.x)", alone, ""),
                (f"for (int {k} = 0; {k} < {index} / 20; ++{k})", alone, ""),
                (f"unsigned {k} = {self.value(place)} % 4; while ({k}--)", uncounted, ""),
            ]
        )
        return f"{head} {{ {self.block(inner)} }} {end}"

    def barrier(self, place):
        target, value = self.draw.choice(place.values), self.value(place)
        other = f"board[{self.value(place)} % 40]"
        return self.draw.choice(
            [
                f"board[own] = {value}; __syncthreads(); {target} += {other}; __syncthreads();",
                f"{target} ^= passed_round<5>({value}, board);",
            ]
        )

    def warp_call(self, place):
        target, value = self.draw.choice(place.values), self.value(place)
        return self.draw.choice(
            [
                f"{target} += __shfl_down_sync(~0U, {value}, 3);",
                f"{target} += __shfl_up_sync(~0U, {value}, 2, 8);",
                f"{target} = __shfl_sync(~0U, 1ULL * {value} << 9, {self.value(place)} % 32) >> 9;",
                f"{target} ^= __ballot_sync(~0U, {value} & 2) + __all_sync(~0U, tx < 40);",
                f"{target} += mix(1, warp_sum({value}, 4));",
                f"if (__any_sync(~0U, {value} % 40 == 0)) ++{target};",
            ]
        )
