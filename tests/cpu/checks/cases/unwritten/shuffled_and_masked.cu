#include "common.h"

__global__ void mask_absent_lanes(float* out, int count) {
  float value = 1, masks[5];
  for (int step = 0; step < 5; ++step) masks[step] = threadIdx.x + (16 >> step) < count ? 1.0f : 0.0f;
  for (int step = 0; step < 5; ++step) {
    const float other = __shfl_down_sync(0xfffff, value, 16 >> step);
    value += other * masks[step];
  }
  if (threadIdx.x == 0) *out = value;
}

CASE(shuffled_and_masked) { mask_absent_lanes<<<1, 20>>>(on_device<float>(1), 20); }
