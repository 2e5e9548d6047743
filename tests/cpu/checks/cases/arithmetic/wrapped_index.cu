#include "common.h"

__global__ void scatter(int* out, int factor, int count) {
  const int slot = int(threadIdx.x + 3) * factor % count;
  atomicAdd(&out[slot], 1);  // found: index overflow | does not fit `int`
}

CASE(wrapped_index) { scatter<<<1, 1>>>(on_device(64), 1000000007, 61); }
