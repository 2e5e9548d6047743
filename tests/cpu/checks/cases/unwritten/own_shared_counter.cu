#include "common.h"

__global__ void count_in_shared(int* total, int rounds) {
  __shared__ int hits[64];
  for (int each = 0; each < rounds; ++each) hits[threadIdx.x] += each % 3;  // found: uninitialised read
  __syncthreads();
  if (threadIdx.x > 0) return;
  int sum = 0;
  for (int each = 0; each < 64; ++each) sum += hits[each];
  atomicAdd(total, sum);
}

CASE(own_shared_counter) { count_in_shared<<<1, 64>>>(mask_of(0), 300); }
