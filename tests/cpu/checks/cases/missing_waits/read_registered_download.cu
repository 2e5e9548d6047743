#include "common.h"

CASE(read_registered_download) {
  int *host = static_cast<int*>(malloc(1 << 16)), *device = on_device(1 << 14);
  cudaHostRegister(host, 1 << 16, 0);
  cudaMemcpyAsync(host, device, 1 << 16, cudaMemcpyDeviceToHost);  // other
  sink = host[5000];                                               // found: missing synchronisation
}
