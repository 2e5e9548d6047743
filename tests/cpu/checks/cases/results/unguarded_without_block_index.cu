#include "common.h"

__global__ void copy_own(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x % 4]; }

CASE(unguarded_without_block_index) {
  float* y = fresh(1024);
  copy_own<<<4, 256>>>(on_device<float>(4), y);  // found: unwritten result | last 768 | same elements
  fetch(y, 1024);
}
