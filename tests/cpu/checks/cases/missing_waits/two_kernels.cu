#include "common.h"

CASE(two_kernels) {
  int *first = on_device(32), *second = on_device(32);
  fill<<<1, 32, 0, new_stream()>>>(first, 1);       // other
  copy<<<1, 32, 0, new_stream()>>>(second, first);  // found: race between streams
}
