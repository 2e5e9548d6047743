#pragma once

#include "../cases.h"

__global__ void churn(int* values) {
  int& own = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int round = 0; round < 50; ++round) own += round;
}

// Makes about so many million accesses.
void spend(int millions) { churn<<<100 * millions, 100>>>(on_device(10'000 * millions)); }

__global__ void store(int* out, int count, dim3 wrong) {
  const bool is_wrong = blockIdx.x == wrong.x && blockIdx.y == wrong.y && threadIdx.x == 0;
  if (is_wrong) out[count] = 1;  // found by store_*: out-of-bounds write
}
