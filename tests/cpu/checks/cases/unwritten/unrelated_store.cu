#include "common.h"

__global__ void clear_aside(int* out, int* other) {
  read_halo(out, [=] { other[threadIdx.x] = 0; });
}

CASE(unrelated_store) { clear_aside<<<1, 32>>>(on_device(32), on_device(32)); }
