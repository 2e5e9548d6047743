#include "common.h"

__global__ void raise_count(int* count) {
  atomicAdd(count, 1);  // found: uninitialised read | nothing has written
}

CASE(managed_counter_never_cleared) {
  int* count;
  cudaMallocManaged(&count, sizeof *count);
  raise_count<<<1, 32>>>(count);
}
