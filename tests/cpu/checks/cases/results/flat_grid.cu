#include "common.h"

CASE(flat_grid) {
  float *x = on_device<float>(6000), *y = fresh(6000);
  brighten<<<24, 256>>>(x, y, 100, 60);  // found: unwritten result | 5,900 | dim3
  fetch(y, 6000);
}
