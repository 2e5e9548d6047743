#pragma once

#include "../cases.h"

#define RUN(kernel, ...) kernel<<<2, 32>>>(on_device(64), ##__VA_ARGS__)

__global__ void gather(int* out, int count) {
  int window[4];
  for (int i = 0; i < count; ++i) window[i] = out[0];  // found by overrun: out-of-bounds write | `window`
  if (window[count - 1] + window[threadIdx.x % 4]) out[1] = 1;
}

struct Vector {
  int at[3];
};

__global__ void store_vector(int* out, int offset) {
  int line[12] = {};
  *reinterpret_cast<int4*>(line + offset) = make_int4(1, 2, 3, out[0]);  // found by misaligned: misaligned write | 16
  if (line[threadIdx.x % 12] > 3) out[1] = 1;
}

__global__ void search(int* out, int wanted) {
  int position;
  for (int i = 0; i < 8; ++i) {
    if (i * i == wanted) position = i;
  }
  out[blockIdx.x * 32 + threadIdx.x] = position;  // found by never_found: uninitialised read | `position`
}

__global__ void tally(int* out, int cleared) {
  int bins[10];
  for (int i = 0; i < cleared; ++i) bins[i] = 0;
  for (int i = 0; i < 10; ++i) bins[i] += i;  // found by partly_cleared: uninitialised read | `bins[9]`
  out[blockIdx.x * 32 + threadIdx.x] = bins[threadIdx.x % 10];
}

template <int Count>
__global__ void sieve(int* out, int count) {
  int marks[Count];
  for (int i = 0; i < count; ++i) marks[i] = i;
  out[blockIdx.x * 32 + threadIdx.x] = marks[threadIdx.x];
}

__device__ int descend(int depth, int* out) {
  if (depth == 0) return 0;
  const int below = descend(depth - 1, out);  // found by deep: stack overflow | cudaLimitStackSize
  return *out = below + 1;
}

__global__ void recurse(int* out, int depth) { descend(depth, out + blockIdx.x * 32 + threadIdx.x); }
