#include "common.h"

__global__ void count_threads(int* count) {
  atomicAdd(count, 1);  // found: uninitialised read | nothing has written
}

CASE(uncleared_after_a_large_launch) {
  const int n = 30'000'000;
  int* count = fresh<int>(1);
  fill<<<(n + 255) / 256, 256>>>(fresh(n), n);
  count_threads<<<1, 32>>>(count);
}
