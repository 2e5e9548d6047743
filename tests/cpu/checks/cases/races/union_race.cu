#include "../cases.h"

__global__ void exchange(int* values) {
  __shared__ union {
    int wholes[64];
    float reals[64];
  };
  wholes[threadIdx.x] = 1;
  values[threadIdx.x] = wholes[threadIdx.x ^ 1];  // found: shared-memory race
}

CASE(union_race) { exchange<<<1, 64>>>(on_device(64)); }
