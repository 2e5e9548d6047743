#pragma once

#include "../cases.h"

// Its size must not cost any case its check.
__device__ char workspace[2 << 20];

struct Link {
  int* host_only;
  int value;
};

struct Span {
  int* items;
  int count;
};

__global__ void first_item(Span span, int* out) { *out = span.items[0]; }  // found by pointer_*

template <class Word>
__global__ void store_at(char* bytes, int offset, Word word = {}) {
  *reinterpret_cast<Word*>(bytes + offset) = word;  // found by misaligned_*
}

__global__ void stage(int* out) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = 1;  // found by shared_*
  __syncthreads();
  *out = staged[0];
}

__global__ void fill(int* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // found by overrun_*: out-of-bounds write
}

__global__ void stride(int* values, int step, int*) {
  values[int(threadIdx.x) * step] = 1;  // found by far_*: out-of-bounds write
}
