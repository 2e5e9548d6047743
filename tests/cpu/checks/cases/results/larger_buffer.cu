#include "common.h"

CASE(larger_buffer) {
  float* y = fresh(4096);
  fill<<<4, 256>>>(y, 1024);
  fetch(y, 4096);
}
