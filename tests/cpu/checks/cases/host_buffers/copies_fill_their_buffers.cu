#include <initializer_list>

#include "../cases.h"

CASE(copies_fill_their_buffers) {
  char* device = on_device<char>(1 << 20);
  for (size_t size : {1, 24, 25, 1000, 1 << 20}) {
    char* host = static_cast<char*>(malloc(size + 8));
    cudaMemcpy(host + 8, device, size, cudaMemcpyDeviceToHost);
    free(host);
  }
}
