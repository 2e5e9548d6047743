#include "common.h"

__global__ void read_ahead(int* out, int count) {
  __shared__ int tile[64];
  if (threadIdx.x < count) tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x > 0) return;
  for (int index = 0, value = tile[0]; index < count; ++index) {
    const int next = tile[index + 1];
    out[index] = value;
    value = next;
  }
}

CASE(read_ahead_of_loop) { read_ahead<<<1, 64>>>(on_device(64), 40); }
