#include "common.h"

__constant__ constexpr int weights[3] = {1, 2, 1};

__global__ void weigh(int* out, int index) {
  static_assert(weights[1] == 2);
  *out = 2 * weights[index];  // found: out-of-bounds read
}

CASE(past_constant) { weigh<<<1, 1>>>(on_device(1), 3); }
