#include "../cases.h"

CASE(short_large_source) {
  void* host = calloc(1 << 20, 1);
  cudaMemcpy(on_device(1 << 20), host, 4 << 20, cudaMemcpyHostToDevice);  // found: copy past the end of a host buffer
}
