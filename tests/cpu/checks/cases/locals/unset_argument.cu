#include "common.h"

__global__ void fuse(float* out) {
  float sum;
  for (int i = 0; i < 4; ++i) sum = fmaf(i, i, sum);  // found: uninitialised read | `sum`
  *out = sum;
}

CASE(unset_argument) { fuse<<<1, 1>>>(on_device<float>(1)); }
