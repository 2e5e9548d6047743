#include "common.h"

CASE(bytes_for_elements) {
  float *y = fresh(1000), copy[1000];
  fill<<<4, 256>>>(y, 1000);
  cudaMemcpy(copy, y, 1000, cudaMemcpyDeviceToHost);  // found: unwritten result | sizeof
}
