#include "common.h"

__global__ void total(const float* x, float* sum, int n) {
  if (index_in_grid() < n) atomicAdd(sum, x[index_in_grid()]);
}

CASE(input_left_unread) {
  float *x = on_device<float>(1000), *sum = on_device<float>(1);
  total<<<3, 256>>>(x, sum, 1000);  // found: unwritten result | never reads the last 232
  fetch(sum, 1);
}
