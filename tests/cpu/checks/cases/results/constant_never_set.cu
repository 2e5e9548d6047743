#include "common.h"

__constant__ float weights[4];

__global__ void weigh(float* y) { y[threadIdx.x] = weights[threadIdx.x % 4]; }

CASE(constant_never_set) {
  weigh<<<1, 32>>>(fresh(32));  // found: uninitialised read | `weights` | cudaMemcpyToSymbol
}
