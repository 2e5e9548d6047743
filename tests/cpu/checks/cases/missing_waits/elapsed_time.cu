#include "common.h"

CASE(elapsed_time) {
  cudaEvent_t start, stop;
  int* values = on_device(32);
  float time;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  cudaEventRecord(start);
  fill<<<1, 32>>>(values, 1);
  cudaEventRecord(stop);
  const int error = cudaEventElapsedTime(&time, start, stop);  // found: missing synchronisation
  REQUIRE(error == cudaErrorNotReady);
}
