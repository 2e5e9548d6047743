#include "common.h"

__global__ void split(float* wholes, float* sines) {
  modff(0.5f, wholes);
  sincosf(*wholes, sines, sines + 1);
  sines[2] = sines[0];
}

CASE(library_writes_zero) {
  float* memory;
  cudaMalloc(&memory, 4 << 20);
  split<<<1, 1>>>(memory, memory + 1);
}
