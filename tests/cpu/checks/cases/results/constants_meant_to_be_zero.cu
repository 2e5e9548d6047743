#include "common.h"

__constant__ float offsets[4] = {};
__constant__ float bias;

__global__ void add_offsets(float* y) { y[threadIdx.x] = offsets[threadIdx.x % 4] + bias; }

CASE(constants_meant_to_be_zero) {
  const float one = 1;
  if (getenv("WITH_BIAS")) cudaMemcpyToSymbol(bias, &one, sizeof one);
  add_offsets<<<1, 32>>>(fresh(32));
}
