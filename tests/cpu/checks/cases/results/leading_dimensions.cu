#include "common.h"

__global__ void crop(const float* x, float* y, int width, int height, int x_step, int y_step) {
  const int column = index_in_grid(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) y[row * y_step + column] = x[row * x_step + column];
}

CASE(leading_dimensions) {
  float* y = fresh(32 * 40);
  crop<<<dim3(2, 2), dim3(16, 16)>>>(on_device<float>(8000), y, 32, 32, 100, 40);
  fetch(y, 32 * 40);
}
