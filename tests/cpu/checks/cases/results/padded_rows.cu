#include "common.h"

__global__ void fill_rows(float* rows, size_t pitch, int width, int height) {
  const int column = index_in_grid(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < width && row < height) rows[row * pitch / sizeof(float) + column] = 1;
}

CASE(padded_rows) {
  float* rows;
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 48 * sizeof(float), 32);
  fill_rows<<<dim3(3, 2), dim3(16, 16)>>>(rows, pitch, 48, 32);
  fetch(rows, 32 * pitch / sizeof(float));
}
