#include "common.h"

__global__ void guard_too_much(int* y, int n) {
  if (own_index() < n) {
    __syncthreads();  // found: divergent barrier
    y[own_index()] = 1;
    __syncthreads();
  }
}

CASE(barriers_in_guard) { guard_too_much<<<2, 32>>>(on_device(60), 60); }
