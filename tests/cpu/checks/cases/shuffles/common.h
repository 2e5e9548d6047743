#pragma once

#include "../cases.h"

__global__ void sum(int* out) {
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(~0U, value, distance);  // found by partial_*: shuffle from an absent lane
  }
  if (threadIdx.x == 0) *out = value;
}
