#include "common.h"

__global__ void read_global_halo(const int* values, int* out, int* other, int count) {
  const int right = values[threadIdx.x + 1];
  other[threadIdx.x] = 0;
  if (threadIdx.x + 1 < count) out[threadIdx.x] = right;
}

CASE(global_halo) { read_global_halo<<<1, 32>>>(partly_written(33, 32), on_device(32), on_device(32), 32); }
