#include "common.h"

__global__ void take_above(int* y) {
  __shared__ int tile[4][8];
  tile[threadIdx.y][threadIdx.x] = 1;
  __syncthreads();
  y[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.y - 1][threadIdx.x];  // found: out-of-bounds read | unsigned
}

CASE(unsigned_row_above) { take_above<<<1, dim3(8, 4)>>>(on_device(32)); }
