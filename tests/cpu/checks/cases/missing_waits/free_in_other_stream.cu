#include "common.h"

CASE(free_in_other_stream) {
  int* values;
  cudaStream_t user = new_stream();
  cudaMallocAsync(&values, 128, user);
  fill<<<1, 32, 0, user>>>(values, 1);  // other
  cudaFreeAsync(values, new_stream());  // found: race between streams
}
