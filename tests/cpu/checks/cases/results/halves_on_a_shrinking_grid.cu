#include "common.h"

__global__ void add_upper_half(float* x, int half, int n) {
  if (index_in_grid() + half < n) x[index_in_grid()] += x[index_in_grid() + half];
}

CASE(halves_on_a_shrinking_grid) {
  float* x = on_device<float>(4096);
  for (int half = 2048; half >= 64; half /= 2) add_upper_half<<<half / 64, 64>>>(x, half, 4096);
  fetch(x, 4096);
}
