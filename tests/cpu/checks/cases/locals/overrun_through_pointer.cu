#include "common.h"

__device__ int last_of(const int* values, int count) {
  return values[count];  // found: out-of-bounds read | local
}

__global__ void pass_array(int* out, int count) {
  int values[8] = {out[0], out[1]};
  if (last_of(values, count) == 123456) out[2] = 1;
}

CASE(overrun_through_pointer) { RUN(pass_array, 8); }
