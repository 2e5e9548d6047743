#include "common.h"

__global__ void shift_rows(int* out, int by) {
  __shared__ int tile[3][16];
  const int row = threadIdx.x / 16, column = threadIdx.x % 16;
  tile[row][column] = 0;
  if (row == 0) tile[2][column] = 0;
  __syncthreads();
  out[blockIdx.x * 32 + threadIdx.x] = tile[row][column + by];  // found: out-of-bounds read | row of `tile`
}

CASE(past_row) { RUN(shift_rows, 1); }
