#include "common.h"

__global__ void sum_half_warp(int* out) {
  int value = 1;
  for (int distance = 8; distance > 0; distance /= 2) value += __shfl_down_sync(0xffff, value, distance);
  if (threadIdx.x == 0) *out = value;
}

__global__ void sum_guarded(int* out) {
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(0xfffff, value, distance);
    if (threadIdx.x + distance < blockDim.x) value += other;
  }
  if (threadIdx.x == 0) *out = value;
}

CASE(absent_lanes_are_ignored) {
  int* sums = managed(2);
  sum_half_warp<<<1, 16>>>(sums);
  sum_guarded<<<1, 20>>>(sums + 1);
  cudaDeviceSynchronize();
  REQUIRE(sums[0] == 16 && sums[1] == 20);
}
