#include "common.h"

__global__ void sum_partly_staged(int count, int* out) {
  __shared__ int staged[64];
  if (threadIdx.x < count) staged[threadIdx.x] = 1;
  for (int distance = 32; distance > 0; distance /= 2) {
    __syncthreads();
    if (threadIdx.x < distance) staged[threadIdx.x] += staged[threadIdx.x + distance];  // found: uninitialised read
  }
  if (threadIdx.x == 0) *out = staged[0];
}

CASE(tail_of_tile) { sum_partly_staged<<<1, 64>>>(50, on_device(1)); }
