#include "common.h"

__global__ void differences(const float* x, float* y, int n) {
  const int i = index_in_grid();
  if (i + 1 < n) y[i] = x[i + 1] - x[i];
}

CASE(adjacent_differences) {
  float* y = fresh(1000);
  differences<<<4, 256>>>(on_device<float>(1000), y, 1000);
  fetch(y, 1000);
}
