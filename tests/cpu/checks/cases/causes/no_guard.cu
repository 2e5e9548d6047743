#include "common.h"

__global__ void add(const int* a, const int* b, int* c) {
  const int first = a[own_index()];  // found: out-of-bounds read | `a[60]` | also goes out
  const int second = b[own_index()];
  c[own_index()] = first + second;
}

CASE(no_guard) { add<<<2, 32>>>(on_device(60), on_device(60), on_device(60)); }
