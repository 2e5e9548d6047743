#include "common.h"

__global__ void select_by_early_test(int* out, int* other, int count) {
  __shared__ int tile[64];
  const bool is_inside = threadIdx.x < count;
  if (is_inside) tile[threadIdx.x] = 1;
  __syncthreads();
  const int value = tile[threadIdx.x];
  other[threadIdx.x] = 0;
  out[threadIdx.x] = is_inside ? value : 0;
}

CASE(dropped_by_early_test) { select_by_early_test<<<1, 64>>>(on_device(64), on_device(64), 40); }
