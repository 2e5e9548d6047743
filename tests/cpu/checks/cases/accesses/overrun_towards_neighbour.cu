#include "common.h"

CASE(overrun_towards_neighbour) {
  int* values = on_device(128);
  on_device(128);
  fill<<<1, 129>>>(values);
}
