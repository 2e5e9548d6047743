#include "common.h"

__global__ void accumulate(int* out, int count) {
  float scale = 2, sum;
  for (int i = 0; i < count; ++i) sum = sum + scale;  // found: uninitialised read | `sum`
  out[blockIdx.x * 32 + threadIdx.x] = sum;
}

CASE(unset_sum) { RUN(accumulate, 3); }
