#include "common.h"

__global__ void fill_from(float* y, int first, int n) {
  if (first + threadIdx.x < n) y[first + threadIdx.x] = y[first - 1];
}

CASE(rest_by_another_kernel) {
  float* y = fresh(1000);
  fill<<<1000 / 256, 256>>>(y, 1000);
  fill_from<<<1, 256>>>(y, 768, 1000);
  fetch(y, 1000);
}
