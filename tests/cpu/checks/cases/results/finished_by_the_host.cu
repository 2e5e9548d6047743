#include "common.h"

CASE(finished_by_the_host) {
  float *x = managed<float>(1000), *y = managed<float>(1000);
  for (int i = 0; i < 1000; ++i) x[i] = i;
  twice<<<1000 / 256, 256>>>(x, y, 1000);
  cudaDeviceSynchronize();
  for (int i = 768; i < 1000; ++i) y[i] = 2 * x[i];
  cudaFree(x), cudaFree(y);
}
