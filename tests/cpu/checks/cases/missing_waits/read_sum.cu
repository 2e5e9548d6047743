#include "common.h"

CASE(read_sum) {
  int* total = managed(1);
  for (int round = 0; round < 300; ++round) count<<<1, 32>>>(total);  // other
  sink = *total;                                                      // found: missing synchronisation
}
