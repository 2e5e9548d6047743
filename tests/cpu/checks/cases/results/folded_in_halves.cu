#include "common.h"

__global__ void fold(float* x, int half, int rest) {
  const int i = index_in_grid();
  if (i < half) x[i] += x[i + rest];
}

// The last thread's index, 5, divides the length and is far past the bound.
CASE(folded_in_halves) {
  float* x = on_device<float>(10);
  for (int n = 10; n > 1; n -= n / 2) fold<<<2, 3>>>(x, n / 2, n - n / 2), fetch(x, 10);
}
