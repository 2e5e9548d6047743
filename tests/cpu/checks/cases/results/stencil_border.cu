#include "common.h"

CASE(stencil_border) {
  float *x = on_device<float>(6000), *y = fresh(6000);
  brighten<<<dim3(7, 4), dim3(16, 16)>>>(x, y, 100, 60, 1);
  fetch(y, 6000);
}
