#include "common.h"

__global__ void clear_through_table(float* y, int** table, int n) {
  if (index_in_grid() < n) y[index_in_grid()] = 1;
  if (threadIdx.x == 0) table[0][blockIdx.x] = 0;
}

__global__ void add_to_each(int* counts) { atomicAdd(&counts[index_in_grid()], 1); }

CASE(cleared_by_an_unchecked_block) {
  const int blocks = 120'000, n = blocks * 256;
  int *counts = fresh<int>(blocks), **table = managed<int*>(1);
  *table = counts;
  clear_through_table<<<blocks, 256>>>(fresh(n), table, n);
  add_to_each<<<1, 32>>>(counts + blocks - 1000);
}
