// Constructs to which g++ alone would give another meaning than nvcc does.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstring>
#include <type_traits>

#include "check.h"

__global__ void conversions(float below, float above, float nan) {
  const half low = __float2half(below), high = __float2half(above);
  CHECK((unsigned)low == 0 && (unsigned char)high == 255 && (signed char)high == 127);
  CHECK((short)__float2bfloat16(above * 1000) == 32767 && (int)__float2half(nan) == 0);
  const unsigned short implicit = low;
  CHECK(implicit == 0 && (int)low == -1 && (bool)__float2half(0.5f));
}

__device__ int next(int& cursor) { return cursor++; }

__global__ void element_order() {
  int cursor = 0;
  const int3 called = make_int3(next(cursor), next(cursor), next(cursor));
  CHECK(called.x == 0 && called.y == 1 && called.z == 2);
  const float2 nested = make_float2(make_int2(next(cursor), next(cursor)).x, next(cursor));
  CHECK(nested.x == 3 && nested.y == 5);
}

__device__ int kind(uint3) { return 1; }
__device__ int kind(dim3) { return 2; }
__device__ int own_size(uint3 gridDim) { return kind(gridDim); }

struct Shorts {
  short a, b;
};

template <class T>
__device__ T __ldg(const T* address) {
  const int bits = __ldg(reinterpret_cast<const int*>(address));
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

__global__ void names(const Shorts* shorts) {
  CHECK(kind(threadIdx) == 1 && kind(blockDim) == 2 && kind(gridDim) == 2);
  CHECK(own_size(blockIdx) == 1 && __ldg(shorts).b == 3 && __CUDA_ARCH_LIST__ >= 500);
}

struct Stack {
  int* items = new int[8];
  __device__ ~Stack() { delete[] items; }
};

__global__ void heap() {
  Stack stack;
  void* (*const get)(size_t) = malloc;
  void (*const release)(void*) = &free;
  int* const number = static_cast<int*>(get(sizeof(int)));
  stack.items[7] = *number = 4;
  CHECK(stack.items[7] == *number);
  release(number);
}

struct Counted {
  int value;
  __host__ __device__ Counted(int given) : value(given) {}
  __host__ __device__ Counted(const Counted& other) : value(other.value) {}
};

__attribute__((global)) void declared_types(Counted origin) {
  decltype(origin) moved = origin;
  decltype(auto) also_moved = origin;
  ++moved.value, ++also_moved.value;
  __attribute__((shared)) int keys[4], values[2 * sizeof keys / sizeof keys[0]];
  __shared__ decltype(keys) more;
  keys[0] = values[0] = more[0] = 1;
  CHECK(origin.value == 5 && sizeof values == 32 && sizeof more == 16);
  CHECK(keys[0] + values[0] + more[0] == 3 && std::is_same<decltype(more), int[4]>::value);
}

#ifdef __CUDA_ARCH__
__host__ __device__ inline int lanes() { return 32; }
#define LEAST_BLOCKS 2
#else
__host__ __device__ inline int lanes() { return 1; }
#define LEAST_BLOCKS 1
#endif

namespace one_lane {
#ifndef __CUDA_ARCH__
inline int __shfl_xor_sync(unsigned, int, int) { return 0; }
#endif
__host__ __device__ int sum(int value) {
  for (int step = 16; step; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}
}  // namespace one_lane

__global__ void __launch_bounds__(32, LEAST_BLOCKS) sides() {
  CHECK(lanes() == 32 && one_lane::sum(1) == 32);
  int turns = 0;
#pragma unroll
  for (int i = 0; i < 4 and turns < 3; ++i) ++turns;
  CHECK(turns == 3);
}

int main() {
  conversions<<<1, 1>>>(-1.5f, 300, NAN);
  element_order<<<1, 1>>>();
  Shorts* const shorts = managed<Shorts>(1);
  shorts->b = 3;
  names<<<1, 1>>>(shorts);
  heap<<<1, 2>>>();
  declared_types<<<1, 1>>>(5);
  sides<<<1, 32>>>();
  CHECK(lanes() == 1 && one_lane::sum(1) == 1);
  const char* const text = R"(
#pragma unroll
)";
  CHECK(strlen(text) == 16);
  CHECK(cudaErrorTextureNotBound == 24 && cudaErrorInvalidGraphicsContext == 219);
  return finish();
}
