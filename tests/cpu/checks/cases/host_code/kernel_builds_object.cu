#include <new>

#include "common.h"

__global__ void build(Eraser* eraser) { new (eraser) Eraser; }
__global__ void use(const Eraser* eraser, int* out) { eraser->clear(out), out[1] = *out + 1; }

CASE(kernel_builds_object) {
  Eraser* eraser = on_device<Eraser>(1);
  int* out;
  cudaMalloc(&out, 8);
  build<<<1, 1>>>(eraser);
  use<<<1, 1>>>(eraser, out);
}
