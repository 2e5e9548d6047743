#include "common.h"

CASE(short_and_last_few_printed) {
  const int n = 1000, threads = 256;
  float* y = managed<float>(n);
  fill<<<n / threads, threads>>>(y, n);  // found: unwritten result | too small
  cudaDeviceSynchronize();
  for (int i = n - 2; i < n; ++i) printf("%g\n", y[i]);
  for (int block = 0; block < 2; ++block) {
    for (int i = block * threads; i < block * threads + 2; ++i) printf("%g\n", y[i]);
  }
}
