#include "common.h"

CASE(short_upload_used) {
  float *x = fresh(1024), *y = fresh(1024), given[1024] = {};
  cudaMemcpy(x, given, 1024, cudaMemcpyHostToDevice);  // found: uninitialised read | sizeof missing
  twice<<<4, 256>>>(x, y, 1024);
  fetch(y, 1024);
}
