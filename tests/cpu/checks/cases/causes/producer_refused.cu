#include "common.h"

CASE(producer_refused) {
  int* x = unwritten(2048);
  negate<<<1, 2048>>>(on_device(2048), x);
  REQUIRE(cudaGetLastError() == cudaErrorInvalidConfiguration);
  negate<<<2, 32>>>(x, on_device(64));
}
