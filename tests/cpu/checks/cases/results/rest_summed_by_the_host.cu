#include "common.h"

__global__ void add_up(const float* x, float* sum, int n) {
  if (index_in_grid() < n) atomicAdd(sum, x[index_in_grid()]);
}

CASE(rest_summed_by_the_host) {
  const int n = 1000, threads = 256, blocks = n / threads;
  float *x = managed<float>(n), *sum = managed<float>(1);
  add_up<<<blocks, threads>>>(x, sum, n);
  cudaDeviceSynchronize();
  for (int i = blocks * threads; i < n; ++i) *sum += x[i];
}
