#include "common.h"

CASE(starts_at_one) {
  float* y = fresh(1000);
  twice<<<4, 256>>>(on_device<float>(1000), y, 1000, 1);  // found: unwritten result | first element
  fetch(y, 1000);
}
