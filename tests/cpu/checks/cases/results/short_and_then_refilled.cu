#include "common.h"

CASE(short_and_then_refilled) {
  float* y = managed<float>(1000);
  fill<<<3, 256>>>(y, 1000);  // found: unwritten result | last 232
  cudaDeviceSynchronize();
  for (int i = 0; i < 1000; ++i) y[i] = 7;
}
