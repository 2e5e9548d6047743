#include "../cases.h"

__global__ void keep_largest(int* values) {
  for (int step = 1, busy = blockDim.x; busy > 0; step *= 2, busy /= 2) {
    int* pair = values + 2 * step * threadIdx.x;
    if (threadIdx.x < busy && pair[step] > *pair) *pair = pair[step];  // found: global-memory race
  }
}

// Lanes with nothing to store in a turn must wait for those that have.
CASE(in_step_after_branch) {
  int* values = managed(64);
  for (int largest = 0; largest < 64; ++largest) {
    for (int i = 0; i < 64; ++i) values[i] = i == largest ? 64 : i * 37 % 64;
    keep_largest<<<1, 32>>>(values);
    cudaDeviceSynchronize();
    REQUIRE(values[0] == 64);
  }
}
