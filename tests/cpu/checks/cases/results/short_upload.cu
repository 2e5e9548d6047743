#include "common.h"

__global__ void clamp_twice(const float* x, float* y, int n) {
  const float value = x[index_in_grid() % n];
  if (index_in_grid() % 3 == 0) y[index_in_grid()] = value;
}

CASE(short_upload) {
  float *x = fresh(1024), given[1024] = {};
  cudaMemcpy(x, given, 1024, cudaMemcpyHostToDevice);  // found: uninitialised read | sizeof missing
  clamp_twice<<<4, 256>>>(x, fresh(1024), 1024);
}
