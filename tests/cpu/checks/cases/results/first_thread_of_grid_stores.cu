#include "common.h"

__global__ void store_per_block(const float* x, float* firsts) {
  const float value = x[index_in_grid()];
  if (__syncthreads_or(value >= 0) && index_in_grid() == 0) firsts[blockIdx.x] = value;
}

CASE(first_thread_of_grid_stores) {
  float* firsts = fresh(8);
  store_per_block<<<8, 32>>>(on_device<float>(256), firsts);  // found: unwritten result | threadIdx.x == 0
  fetch(firsts, 8);
}
