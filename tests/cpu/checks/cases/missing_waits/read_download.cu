#include "common.h"

CASE(read_download) {
  int *host = pinned(32), *device = on_device(32);
  cudaMemcpyAsync(host, device, 128, cudaMemcpyDeviceToHost);  // other
  sink = host[5];                                              // found: missing synchronisation
}
