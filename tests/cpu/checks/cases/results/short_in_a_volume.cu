#include "common.h"

__global__ void smooth_channels(const float* x, float* y, int width, int height, int depth) {
  const int u = index_in_grid(), v = blockIdx.y * blockDim.y + threadIdx.y, w = blockIdx.z;
  if (u < 1 || u >= width - 1 || v < 1 || v >= height - 1 || w >= depth) return;
  for (int c = 0, at = ((w * height + v) * width + u) * 3; c < 3; ++c, ++at) y[at] = x[at - 3] + x[at + 3];
}

CASE(short_in_a_volume) {
  const int n = 50 * 44 * 5 * 3;
  float *x = on_device<float>(n), *y = on_device<float>(n);
  smooth_channels<<<dim3(4, 44 / 8, 5), dim3(16, 8)>>>(x, y, 50, 44, 5);  // found: unwritten result | past 39
  fetch(y, n);
}
