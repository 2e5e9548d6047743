#include "common.h"

__global__ void compare_pairs(const int* values, int* out, int count) {
  for (int step = 0; step < count; step *= 2) {  // found: endless loop | doubled
    if (values[step] != values[step + 1]) *out = 1;
  }
}

CASE(stride_of_zero) { compare_pairs<<<1, 1>>>(on_device(64), on_device(1), 32); }
