#include "common.h"

__global__ void square(const int* x, int* y) { y[own_index()] = x[own_index()] * x[own_index()]; }

CASE(never_uploaded) {
  const int* x = unwritten(64);
  negate<<<2, 32>>>(x, on_device(64));
  square<<<2, 32>>>(x, on_device(64));
}
