#include "common.h"

CASE(short_before_a_whole_pass) {
  float* y = on_device<float>(1000);
  fill<<<3, 256>>>(y, 1000);  // found: unwritten result | last 232
  twice<<<4, 256>>>(y, y, 1000);
}
