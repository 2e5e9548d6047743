#include "common.h"

CASE(short_before_a_copy) {
  float *y = fresh(1000), *copy = fresh(1000);
  fill<<<3, 256>>>(y, 1000);  // found: unwritten result | last 232
  cudaMemcpy(copy, y, 1000 * sizeof(float), cudaMemcpyDeviceToDevice);
}
