#include "common.h"

__global__ void dot(int count, int* out) {
  __shared__ int left[32], right[32];
  if (threadIdx.x < count) left[threadIdx.x] = right[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = left[threadIdx.x] * right[threadIdx.x];  // found: uninitialised read
}

CASE(product_of_unwritten) { dot<<<1, 32>>>(20, on_device(32)); }
