#include "common.h"

__global__ void sum_staged(int count, int* out) {
  __shared__ int staged[128];
  if (threadIdx.x < count) staged[threadIdx.x] = 1;
  for (int distance = 32; distance > 0; distance /= 2) {
    __syncthreads();
    const int other = staged[threadIdx.x + distance];
    __syncthreads();
    if (threadIdx.x + distance < count) staged[threadIdx.x] += other;
  }
  if (threadIdx.x == 0) out[blockIdx.x] = staged[0];
}

CASE(unwritten_values_are_dropped) {
  int* sums = managed(5);
  sum_staged<<<5, 64>>>(50, sums);
  cudaDeviceSynchronize();
  REQUIRE(sums[0] == 50 && sums[4] == 50);
}
