#include "common.h"

__global__ void reverse_tiles(int* y) {
  __shared__ int tile[32];
  tile[own_index()] = 1;  // found: out-of-bounds write | `tile[32]`
  __syncthreads();
  y[own_index()] = tile[31 - threadIdx.x];
}

CASE(tile_by_index_in_grid) { reverse_tiles<<<2, 32>>>(on_device(64)); }
