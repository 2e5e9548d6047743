#include "common.h"

__device__ int table[4], after_table[4];

__global__ void look_up(int* out, int index) {
  *out = table[index] + after_table[index];  // found: out-of-bounds read
}

CASE(past_variable) { look_up<<<1, 1>>>(on_device(1), 4); }
