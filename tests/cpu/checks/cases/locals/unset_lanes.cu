#include "common.h"

__global__ void sum_in_warp(float* out, int count) {
  float value, weights[2] = {1, 2};
  if (threadIdx.x < count) value = weights[threadIdx.x % 2];
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_down_sync(~0U, value, gap);  // found: uninitialised read | `value`
  if (threadIdx.x == 0) *out = value;
}

CASE(unset_lanes) { sum_in_warp<<<1, 32>>>(on_device<float>(1), 30); }
