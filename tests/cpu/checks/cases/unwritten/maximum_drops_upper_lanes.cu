#include "common.h"

__global__ void maximum_by_all_lanes(float* out) {
  __shared__ float tile[64];
  tile[threadIdx.x] = threadIdx.x + 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    __syncwarp();
    const float own = tile[threadIdx.x], other = tile[threadIdx.x + distance];
    const float larger = own > other ? own : other;
    __syncwarp();
    tile[threadIdx.x] = larger;
  }
  if (threadIdx.x == 0) *out = tile[0];
}

CASE(maximum_drops_upper_lanes) { maximum_by_all_lanes<<<1, 32>>>(on_device<float>(1)); }
