#include "common.h"

CASE(each_piece_short) {
  float* y = on_device<float>(4000);
  for (int at = 0; at < 4000; at += 1000) fill<<<3, 256>>>(y + at, 1000);  // found: unwritten result | past 767
  fetch(y, 4000);
}
