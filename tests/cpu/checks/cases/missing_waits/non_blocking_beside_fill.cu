#include "common.h"

CASE(non_blocking_beside_fill) {
  int* total = on_device(1);
  cudaMemset(total, 0, 4);                                        // other
  count<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(total);  // found: race between streams
}
