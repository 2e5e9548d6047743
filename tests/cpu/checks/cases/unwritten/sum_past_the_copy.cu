#include "common.h"

__global__ void sum_all(const int* values, int count, int* out) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];  // found: uninitialised read
  *out = sum;
}

CASE(sum_past_the_copy) {
  int* values;
  cudaMalloc(&values, 128);
  cudaMemset(values, 0, 8 * sizeof(int));
  sum_all<<<1, 1>>>(values, 32, on_device(1));
}
