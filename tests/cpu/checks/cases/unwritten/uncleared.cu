#include "common.h"

__global__ void accumulate(int* total) { atomicAdd(total, 1); }  // found: uninitialised read

CASE(uncleared) {
  int* total;
  cudaMalloc(&total, sizeof *total);
  accumulate<<<1, 32>>>(total);
}
