#include "common.h"

__global__ void sum_timed(long long* out) {
  const long long start = clock64();
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(0xfffff, value, distance);
    value += threadIdx.x + distance < blockDim.x ? other : 0;
  }
  if (threadIdx.x == 0) out[0] = value, out[1] = clock64() - start;
}

CASE(absent_lanes_beside_a_timing) { sum_timed<<<1, 20>>>(on_device<long long>(2)); }
