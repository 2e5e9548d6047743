#include "common.h"

__global__ void count_from_anywhere(int* out) {
  for (int i; i < 8; ++i) atomicAdd(out, 1);  // found: uninitialised read | `i`
}

CASE(unset_counter) { RUN(count_from_anywhere); }
