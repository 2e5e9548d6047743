#include "common.h"

CASE(refill_upload) {
  int *host = pinned(32), *device = on_device(32);
  cudaMemcpyAsync(device, host, 128, cudaMemcpyHostToDevice, new_stream());  // other
  host[31] = 7;                                                              // found: missing synchronisation
}
