#include "common.h"

CASE(kernel_beside_upload) {
  int *host = pinned(32), *input = on_device(32), *output = on_device(32);
  cudaMemcpyAsync(input, host, 128, cudaMemcpyHostToDevice, new_stream());  // other
  copy<<<1, 32, 0, new_stream()>>>(output, input);                          // found: race between streams
}
