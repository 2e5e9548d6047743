#include "common.h"

__global__ void search(const int* values, int* place) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (values[index] + index == 200'000) *place = index;
}

CASE(read_what_one_late_thread_found) {
  int *values = on_device(1 << 18), *place = managed(1);
  search<<<1024, 256>>>(values, place);  // other
  sink = *place;                         // found: missing synchronisation
}
