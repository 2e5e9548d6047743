#include "common.h"

__global__ void mask_tile(const int* mask, int* out) {
  __shared__ int tile[64];
  if (mask[threadIdx.x]) tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x] & mask[63 - threadIdx.x];
}

CASE(dropped_by_loaded_mask) {
  weigh<<<1, 64>>>(mask_of(40), partly_written(64, 40), on_device(64));
  mask_tile<<<1, 64>>>(mask_of(40), on_device(64));
}
