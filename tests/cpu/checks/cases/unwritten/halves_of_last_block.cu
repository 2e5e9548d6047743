#include "common.h"

__global__ void sum_by_halves(int* total, int count) {
  __shared__ int tile[64];
  if (blockIdx.x * 64 + threadIdx.x < count) tile[threadIdx.x] = 1;
  for (int distance = 32; distance > 0; distance /= 2) {
    __syncthreads();
    if (threadIdx.x < distance) tile[threadIdx.x] += tile[threadIdx.x + distance];  // found: uninitialised read
  }
  if (threadIdx.x == 0) atomicAdd(total, tile[0]);
}

CASE(halves_of_last_block) { sum_by_halves<<<3, 64>>>(on_device(1), 170); }
