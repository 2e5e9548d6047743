#include "common.h"

__global__ void sum_by_thread(const float* x, float* sums, int n) {
  float sum = 0;
  for (int i = index_in_grid(); i < n; i += gridDim.x * blockDim.x) sum += x[i];
  sums[index_in_grid()] = sum;
}

CASE(partial_sums) {
  float* sums = fresh(8192);
  sum_by_thread<<<4, 256>>>(on_device<float>(8192), sums, 8192);
  fetch(sums, 8192);
}
