#include "common.h"

__global__ void convert_halo(int* out, int* other) {
  __shared__ float tile[33];
  tile[threadIdx.x + 1] = 1;
  __syncthreads();
  const int left = tile[threadIdx.x];
  other[threadIdx.x] = 0;
  if (threadIdx.x > 0) out[threadIdx.x] = left;
}

CASE(converted_and_dropped) { convert_halo<<<1, 32>>>(on_device(32), on_device(32)); }
