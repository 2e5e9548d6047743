#include "common.h"

__global__ void flatten(int* out) {
  __shared__ int tile[2][16];
  tile[0][threadIdx.x] = 1;
  __syncthreads();
  int sum = 0;
  for (const int* each = &tile[1][0]; each != &tile[1][16]; ++each) sum += *each;
  const int* const unused = &tile[threadIdx.x][0];
  out[blockIdx.x * 32 + threadIdx.x] = threadIdx.x < 2 ? *unused : sum;
}

CASE(rows_as_one) { RUN(flatten); }
