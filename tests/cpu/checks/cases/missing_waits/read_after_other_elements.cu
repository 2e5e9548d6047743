#include "common.h"

CASE(read_after_other_elements) {
  int* values = managed(64);
  fill<<<1, 32>>>(values + 32, 1);                 // other
  for (int i = 0; i < 64; ++i) sink += values[i];  // found: missing synchronisation
}
