#include "common.h"

CASE(calls_that_wait) {
  int *values = managed(32), *device = on_device(1), word;
  fill<<<1, 32>>>(values, 1);
  cudaMemcpy(&word, device, 4, cudaMemcpyDeviceToHost);
  REQUIRE(values[0] == 1);
  fill<<<1, 32, 0, new_stream()>>>(values, 2);
  cudaStreamSynchronize(0);
  REQUIRE(values[0] == 2);
  fill<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(values, 3);
  cudaFree(device);
  REQUIRE(values[0] == 3);
}
