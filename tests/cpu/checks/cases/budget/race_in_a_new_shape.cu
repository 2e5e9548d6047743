#include "common.h"

__global__ void swap_tiles(int* values, int tiles) {
  __shared__ int tile[64];
  for (int each = blockIdx.x; each < tiles; each += gridDim.x) {
    tile[threadIdx.x] = each;
    __syncthreads();
    values[each * 64 + threadIdx.x] = tile[63 - threadIdx.x];  // found: shared-memory race
  }
}

CASE(race_in_a_new_shape) {
  int* values = on_device(64 * 64);
  swap_tiles<<<64, 64>>>(values, 64);
  spend(22);
  swap_tiles<<<16, 64>>>(values, 64);
}
