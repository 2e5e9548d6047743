#include "common.h"

CASE(too_few_columns) {
  float *x = on_device<float>(6000), *y = fresh(6000);
  const dim3 grid(6, 4), block(16, 16);
  brighten<<<grid, block>>>(x, y, 100, 60);  // found: unwritten result | 240 elements of | from index 96 on | past 95
  fetch(y, 6000);
}
