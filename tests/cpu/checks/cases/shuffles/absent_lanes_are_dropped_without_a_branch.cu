#include "common.h"

__global__ void sum_selected(int* out) {
  int value = 1;
  float scaled = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(0xfffff, value, distance);
    value += threadIdx.x + distance < blockDim.x ? other : 0;
  }
  for (int distance = 1; distance < 32; distance *= 2) {
    const int other = __shfl_down_sync(0xfffff, int(scaled), distance);
    scaled += other * (threadIdx.x + distance < blockDim.x);
  }
  if (threadIdx.x == 0) out[blockIdx.x] = value + scaled, printf("sum %d\n", value);
}

CASE(absent_lanes_are_dropped_without_a_branch) {
  int* sums = managed(5);
  sum_selected<<<5, 20>>>(sums);
  cudaDeviceSynchronize();
  REQUIRE(sums[0] == 40 && sums[4] == 40);
}
