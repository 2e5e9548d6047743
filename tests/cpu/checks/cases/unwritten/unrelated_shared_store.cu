#include "common.h"

__global__ void stage_aside(int* out, int* other) {
  __shared__ int staged[32];
  read_halo(out, [&] { staged[threadIdx.x] = threadIdx.x; });
  __syncthreads();
  other[threadIdx.x] = staged[31 - threadIdx.x];
}

CASE(unrelated_shared_store) { stage_aside<<<1, 32>>>(on_device(32), on_device(32)); }
