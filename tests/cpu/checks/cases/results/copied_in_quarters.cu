#include "common.h"

CASE(copied_in_quarters) {
  float* y = fresh(1000);
  fill<<<4, 256>>>(y, 1000);
  for (int first = 0; first < 1000; first += 250) fetch(y + first, 250);
}
