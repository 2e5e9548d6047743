#include "common.h"

CASE(short_clear_of_a_border) {
  float* y = fresh(6000);
  cudaMemset(y, 0, 6000);  // found: unwritten result | sizeof missing
  brighten<<<dim3(7, 4), dim3(16, 16)>>>(on_device<float>(6000), y, 100, 60, 1);
  fetch(y, 6000);
}
