#include "common.h"

__global__ void fill_alone(double* values, int count) {
  for (int i = 0; i < count; ++i) values[i] = 1;
}

CASE(read_middle_of_one_threads_result) {
  double* values = managed<double>(1 << 18);
  fill_alone<<<1, 1>>>(values, 1 << 18);  // other
  sink = values[200'000];                 // found: missing synchronisation
}
