#include "common.h"

__global__ void sum_hashes(unsigned* total, int count) {
  __shared__ unsigned tile[64];
  if (threadIdx.x < count) tile[threadIdx.x] = threadIdx.x * 2654435761U;
  __syncthreads();
  unsigned sum = 0;
  for (int each = 0; each < blockDim.x; ++each) sum += tile[each];  // found: uninitialised read
  if (threadIdx.x == 0) *total = sum;
}

CASE(sum_of_huge_values) { sum_hashes<<<1, 64>>>(on_device<unsigned>(1), 50); }
