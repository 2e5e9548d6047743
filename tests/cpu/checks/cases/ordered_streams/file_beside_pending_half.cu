#include "common.h"

CASE(file_beside_pending_half) {
  int *host = pinned(3000), *device = on_device(1500);
  FILE* file = tmpfile();
  cudaMemcpyAsync(host, device, 6000, cudaMemcpyDeviceToHost);
  REQUIRE(write(fileno(file), host + 1500, 6000) == 6000);
  cudaMemcpyAsync(host, device, 6000, cudaMemcpyDeviceToHost);
  rewind(file);
  REQUIRE(fread(host + 1500, 4, 1500, file) == 1500);
}
