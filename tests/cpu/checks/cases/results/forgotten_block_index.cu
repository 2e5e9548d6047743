#include "common.h"

__global__ void without_block_index(const float* x, float* y, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x];
}

CASE(forgotten_block_index) {
  float *x = on_device<float>(1000), *y = fresh(1000);
  without_block_index<<<4, 256>>>(x, y, 1000);  // found: unwritten result | blockIdx
  fetch(y, 1000);
}
