// Each mistake here shows in several places, and is told once.
#pragma once

#include "../cases.h"

__device__ int own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

int* unwritten(size_t count) {
  int* memory;
  cudaMalloc(&memory, count * sizeof(int));
  return memory;
}

__global__ void negate(const int* x, int* y) {
  y[own_index()] = -x[own_index()];  // found by never_uploaded: uninitialised read | copy to it
}
