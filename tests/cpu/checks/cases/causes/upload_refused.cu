#include "common.h"

CASE(upload_refused) {
  int *x = unwritten(64), values[65] = {};
  REQUIRE(cudaMemcpy(x, values, sizeof values, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  negate<<<2, 32>>>(x, on_device(64));
}
