#include "common.h"

CASE(in_several_launches) {
  float *x = managed<float>(1024), *y = managed<float>(1024);
  for (int first = 0; first < 1024; first += 256) {
    twice<<<1, 256>>>(x, y, 1024, first);
    cudaDeviceSynchronize();
  }
}
