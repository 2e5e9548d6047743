#include "common.h"

CASE(one_thread) {
  float* y = fresh(512);
  twice<<<1, 1>>>(on_device<float>(512), y, 512);  // found: unwritten result | last 511
  fetch(y, 512);
}
