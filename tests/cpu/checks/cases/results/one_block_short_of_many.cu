#include "common.h"

CASE(one_block_short_of_many) {
  const int n = 30'000'000;
  float* y = fresh(n);
  fill<<<n / 256, 256>>>(y, n);  // found: unwritten result | last 128 elements
  fetch(y, n);
}
