#include "common.h"

__global__ void take_reference(int* out, const Vector& vector) {
  *out = vector.at[0];  // found: read of host memory | by value
}

CASE(by_host_reference) { RUN(take_reference, Vector{}); }
