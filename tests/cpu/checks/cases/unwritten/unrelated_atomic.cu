#include "common.h"

__global__ void count_aside(int* out, int* count) {
  read_halo(out, [=] { atomicAdd(count, 1); });
}

CASE(unrelated_atomic) { count_aside<<<1, 32>>>(on_device(32), on_device(1)); }
