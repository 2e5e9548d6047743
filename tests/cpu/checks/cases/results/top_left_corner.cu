#include "common.h"

__global__ void take_corner(const float* x, float* y, int width, int height) {
  const int column = index_in_grid(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) y[row * 32 + column] = x[row * width + column];
}

CASE(top_left_corner) {
  float* y = fresh(32 * 32);
  take_corner<<<dim3(2, 2), dim3(16, 16)>>>(on_device<float>(6000), y, 100, 60);
  fetch(y, 32 * 32);
}
