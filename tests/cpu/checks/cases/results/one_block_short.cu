#include "common.h"

CASE(one_block_short) {
  float* y = fresh(1000);
  fill<<<1000 / 256, 256>>>(y, 1000);  // found: unwritten result | last 232 elements | round
  fetch(y, 1000);
}
