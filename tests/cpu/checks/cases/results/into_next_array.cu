#include "common.h"

__global__ void add_one(const float* x, float* y) {
  y[index_in_grid() % 256 + 256 * blockIdx.x] = 1;  // found: out-of-bounds write
}

CASE(into_next_array) {
  float* y = on_device<float>(256);
  add_one<<<4, 256>>>(on_device<float>(256), y);
}
