#include "common.h"

__global__ void raise_counts(int* first, int* second, int* third) {
  if (threadIdx.x == 0) *third = 0;
  __syncthreads();
  atomicAdd(first, 1), atomicAdd(second, 1), atomicAdd(third, 1);
}

CASE(managed_counters_cleared) {
  int *by_host, *by_call, *by_kernel;
  for (int** each : {&by_host, &by_call, &by_kernel}) cudaMallocManaged(each, sizeof(int));
  *by_host = 0;
  cudaMemsetAsync(by_call, 0, sizeof(int));
  raise_counts<<<1, 32>>>(by_host, by_call, by_kernel);
}
