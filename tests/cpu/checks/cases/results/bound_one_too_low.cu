#include "common.h"

CASE(bound_one_too_low) {
  float* y = fresh(1000);
  twice<<<4, 256>>>(on_device<float>(1000), y, 1000, 0, 1);  // found: unwritten result | last element
  fetch(y, 1000);
}
