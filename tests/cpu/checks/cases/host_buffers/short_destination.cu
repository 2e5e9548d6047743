#include "../cases.h"

CASE(short_destination) {
  void* host = malloc(100);
  cudaMemcpy(host, on_device(100), 400, cudaMemcpyDeviceToHost);  // found: copy past the end of a host buffer
}
