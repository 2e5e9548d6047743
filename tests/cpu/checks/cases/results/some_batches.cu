#include "common.h"

__global__ void take_batch(const float* x, float* y, int first, int total) {
  if (first + index_in_grid() < total) y[index_in_grid()] = x[first + index_in_grid()];
}

CASE(some_batches) {
  float *x = on_device<float>(4096), *y = fresh(512);
  for (int first = 0; first < 1536; first += 512) {
    take_batch<<<2, 256>>>(x, y, first, 4096);
    fetch(y, 512);
  }
}
