#include "common.h"

CASE(change_input) {
  int *input = managed(32), *output = on_device(32);
  copy<<<1, 32>>>(output, input);  // other
  memset(input, 1, 128);           // found: missing synchronisation
}
