#include "common.h"

__global__ void clear(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

CASE(overrun_after_large_launch) {
  clear<<<4000, 256>>>(on_device(4000 * 256));
  fill<<<1, 32>>>(on_device(31));
}
