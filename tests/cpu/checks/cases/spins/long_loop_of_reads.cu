#include "../cases.h"

__global__ void sum_repeatedly(const int* value, int* out) {
  int sum = 0;
  for (int round = 0; round < 5000; ++round) sum += *value + 1;
  *out = sum;
}

CASE(long_loop_of_reads) { sum_repeatedly<<<1, 1>>>(on_device(1), on_device(1)); }
