#include "common.h"

__global__ void sum_and_forget(const float* x, float* sums) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, x[index_in_grid()]);
}

CASE(result_never_stored) {
  float* sums = fresh(4);
  sum_and_forget<<<4, 64>>>(on_device<float>(256), sums);  // found: unwritten result | All of
  fetch(sums, 4);
}
