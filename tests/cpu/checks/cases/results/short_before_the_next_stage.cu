#include "common.h"

CASE(short_before_the_next_stage) {
  float *middle = fresh(1000), *y = fresh(1000);
  fill<<<3, 256>>>(middle, 1000);  // found: unwritten result | last 232
  twice<<<4, 256>>>(middle, y, 1000);
  fetch(y, 1000);
}
