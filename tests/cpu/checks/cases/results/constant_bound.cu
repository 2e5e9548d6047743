#include "common.h"

__device__ float table[1000];

__global__ void fill_table() {
  if (index_in_grid() < 1000) table[index_in_grid()] += 1;
}

CASE(constant_bound) {
  float copy[1000];
  fill_table<<<3, 256>>>();  // found: unwritten result | last 232 elements of `table` | 1,000 indices
  cudaMemcpyFromSymbol(copy, table, sizeof copy);
}
