#include "common.h"

__device__ void split(int value, int& low, int* high) { low = value % 4, *high = value / 4; }

__global__ void by_reference(int* out) {
  int low, high;
  float sine, cosine;
  split(threadIdx.x, low, &high);
  sincosf(low, &sine, &cosine);
  out[blockIdx.x * 32 + threadIdx.x] = low + high + sine * cosine;
}

CASE(set_by_callee) { RUN(by_reference); }
