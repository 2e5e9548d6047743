#include "common.h"

CASE(fails_without_a_middle_result) {
  float *d_middle, *y = fresh(1024), middle[1024] = {};
  cudaMalloc(&d_middle, sizeof middle);
  fill<<<4, 256>>>(d_middle, 1024);  // found: unwritten result | `d_middle` was never copied back
  twice<<<4, 256>>>(d_middle, y, 1024);
  fetch(y, 1024);
  if (middle[0] != 1) exit(1);
}
