#include "common.h"

// A column's index passes 60, which is the rows' bound.
CASE(too_few_rows) {
  float *x = on_device<float>(6000), *y = fresh(6000);
  const dim3 grid(7, 3), block(16, 16);
  brighten<<<grid, block>>>(x, y, 100, 60);  // found: unwritten result | past 47
  fetch(y, 6000);
}
