#include "../cases.h"

__global__ void increment(int* total) { *total += 1; }  // found: global-memory race

CASE(lost_updates) {
  int* total = managed(1);
  increment<<<1, 32>>>(total);
  cudaDeviceSynchronize();
  REQUIRE(*total == 1);
}
