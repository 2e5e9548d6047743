#include "common.h"

__global__ void sum_then_store(const int* values, int rounds, int* out) {
  int sum = 0;
  for (int round = 0; round < rounds; ++round) sum += values[round % 8];
  out[threadIdx.x] = sum;  // found: out-of-bounds write
}

CASE(end_of_a_long_block) {
  spend(22);
  sum_then_store<<<1, 32>>>(on_device(8), 20'000, on_device(31));
}
