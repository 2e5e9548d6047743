#include "common.h"

__global__ void mask_by_early_test(int* out, int count) {
  __shared__ int tile[64];
  const int has_right = threadIdx.x + 1 < count;
  if (threadIdx.x < count) tile[threadIdx.x] = 1;
  __syncthreads();
  const int right = tile[threadIdx.x + 1];
  out[threadIdx.x] = right * has_right;
}

CASE(dropped_by_mask) { mask_by_early_test<<<1, 40>>>(on_device(64), 40); }
