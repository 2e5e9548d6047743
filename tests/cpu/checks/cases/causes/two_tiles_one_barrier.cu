#include "common.h"

__global__ void multiply_tiles(int* y) {
  __shared__ int a[64], b[64];
  for (int turn = 0; turn < 2; ++turn) {
    a[threadIdx.x] = turn;
    b[threadIdx.x] = turn + 1;
    __syncthreads();
    y[threadIdx.x] += a[63 - threadIdx.x] * b[63 - threadIdx.x];  // found: shared-memory race | __syncthreads
  }
}

CASE(two_tiles_one_barrier) { multiply_tiles<<<1, 64>>>(on_device(64)); }
