#include "../cases.h"

__global__ void rotate(int* values) {
  __shared__ int staged[32];
  staged[threadIdx.x] = threadIdx.x;
  values[threadIdx.x] = staged[(threadIdx.x + 1) % 32];  // found: shared-memory race
}

CASE(in_step) {
  int* values = managed(32);
  rotate<<<1, 32>>>(values);
  cudaDeviceSynchronize();
  REQUIRE(values[0] == 1 && values[31] == 0);
}
