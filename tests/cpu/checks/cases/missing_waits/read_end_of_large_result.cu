#include "common.h"

CASE(read_end_of_large_result) {
  int* values = managed(1 << 20);
  fill<<<4096, 256>>>(values, 1);  // other
  sink = values[(1 << 20) - 1];    // found: missing synchronisation
}
