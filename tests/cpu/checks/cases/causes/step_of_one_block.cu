#include "common.h"

__global__ void stride_by_block(int* y, int n) {
  for (int i = own_index(); i < n; i += blockDim.x) y[i] += 1;  // found: global-memory race | its step
}

CASE(step_of_one_block) { stride_by_block<<<2, 32>>>(on_device(128), 128); }
