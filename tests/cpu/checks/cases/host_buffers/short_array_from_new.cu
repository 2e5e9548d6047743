#include "../cases.h"

CASE(short_array_from_new) {
  int* host = new int[25];
  cudaMemcpy(host, on_device(26), 104, cudaMemcpyDeviceToHost);  // found: copy past the end of a host buffer
}
