#include "common.h"

__global__ void add_left(const int* x, int* y) {
  const unsigned i = threadIdx.x;
  y[i] = x[i] + x[i - 1];  // found: out-of-bounds read | unsigned
}

CASE(unsigned_left_neighbour) { add_left<<<1, 32>>>(on_device(32), on_device(32)); }
