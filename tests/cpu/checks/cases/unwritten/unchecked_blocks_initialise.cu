#include "common.h"

__global__ void fill(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
__global__ void read_middle(const int* values, int* out) { *out = values[1 << 19] + 1; }

CASE(unchecked_blocks_initialise) {
  int *values, *out = managed(1);
  cudaMalloc(&values, sizeof(int) << 20);
  fill<<<4096, 256>>>(values);
  read_middle<<<1, 1>>>(values, out);
  cudaDeviceSynchronize();
  REQUIRE(*out == 1);
}
