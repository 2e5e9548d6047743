#include "common.h"

CASE(host_reads_what_a_kernel_reads) {
  int *input = managed(32), *output = on_device(32);
  copy<<<1, 32>>>(output, input);
  REQUIRE(input[3] == 0);
}
