#include "common.h"

__global__ void peek(int* out) {
  __shared__ int staged[2];
  staged[threadIdx.x] = 1;
  const int other = staged[threadIdx.x + 1];  // found: uninitialised read
  out[blockIdx.x] = blockIdx.x + 1 == gridDim.x ? other : 0;
}

CASE(used_by_last_block) { peek<<<40, 1>>>(on_device(40)); }
