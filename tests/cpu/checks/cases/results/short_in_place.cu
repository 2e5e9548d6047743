#include "common.h"

CASE(short_in_place) {
  float* y = on_device<float>(1000);
  twice<<<3, 256>>>(y, y, 1000);  // found: unwritten result | last 232 elements
  fetch(y, 1000);
}
