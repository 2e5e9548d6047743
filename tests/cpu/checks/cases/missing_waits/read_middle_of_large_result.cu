#include "common.h"

CASE(read_middle_of_large_result) {
  int* values = managed(1 << 18);
  fill<<<1024, 256>>>(values, 256);  // other
  sink = values[200'000];            // found: missing synchronisation
}
