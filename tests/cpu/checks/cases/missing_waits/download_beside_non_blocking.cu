#include "common.h"

CASE(download_beside_non_blocking) {
  int* values = on_device(32);
  fill<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(values, 1);  // other
  cudaMemcpy(&sink, values + 3, 4, cudaMemcpyDeviceToHost);          // found: race between streams
}
