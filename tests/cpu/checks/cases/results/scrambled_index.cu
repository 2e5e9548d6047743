#include "common.h"

__global__ void copy_scrambled(const float* x, float* y, int n) {
  const int i = blockIdx.x * threadIdx.x + blockDim.x;
  if (i < n) y[i] = x[i];
}

CASE(scrambled_index) {
  float* y = fresh(1000);
  copy_scrambled<<<8, 128>>>(on_device<float>(1000), y, 1000);  // found: unwritten result | more than once
  fetch(y, 1000);
}
