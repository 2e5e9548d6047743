#include "common.h"

__global__ void fill_all_but_last(float* y, int n) {
  if (index_in_grid() + 1 < n) y[index_in_grid()] = 1;
}

CASE(last_left_on_purpose) {
  float* y = fresh(1000);
  fill_all_but_last<<<4, 256>>>(y, 1000);
  fetch(y, 1000);
}
