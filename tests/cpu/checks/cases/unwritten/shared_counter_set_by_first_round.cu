#include "common.h"

__global__ void restart_in_shared(int* out, int rounds) {
  __shared__ int hits[64];
  for (int each = 0; each < rounds; ++each) hits[threadIdx.x] = each ? hits[threadIdx.x] + 1 : 0;
  __syncthreads();
  out[threadIdx.x] = hits[63 - threadIdx.x];
}

CASE(shared_counter_set_by_first_round) { restart_in_shared<<<1, 64>>>(on_device(64), 9); }
