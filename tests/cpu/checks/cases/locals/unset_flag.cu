#include "common.h"

__global__ void look_for_square(int* out, int wanted) {
  bool is_square;
  for (int i = 0; i < 8; ++i) {
    if (i * i == wanted) is_square = true;
  }
  if (is_square) out[blockIdx.x * 32 + threadIdx.x] = 1;  // found: uninitialised read | `is_square`
}

CASE(unset_flag) { RUN(look_for_square, 5); }
