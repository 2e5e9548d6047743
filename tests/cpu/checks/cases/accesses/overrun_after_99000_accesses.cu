#include "common.h"

CASE(overrun_after_99000_accesses) {
  int* values = on_device(1000);
  for (int round = 0; round < 99; ++round) fill<<<1, 1000>>>(values);
  fill<<<1, 1000>>>(values + 1);
}
