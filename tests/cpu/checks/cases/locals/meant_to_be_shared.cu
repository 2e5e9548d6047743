#include "common.h"

__global__ void reverse_through_local(int* out) {
  int tile[32];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[blockIdx.x * 32 + threadIdx.x] = tile[31 - threadIdx.x];  // found: uninitialised read | __shared__
}

CASE(meant_to_be_shared) { RUN(reverse_through_local); }
