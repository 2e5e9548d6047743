#include "common.h"

__global__ void switch_on_side(int* out, int* other) {
  __shared__ int tile[8];
  tile[threadIdx.x + 1] = 1;
  __syncthreads();
  const int left = tile[threadIdx.x];
  other[threadIdx.x] = 0;
  switch (threadIdx.x) {
    case 1:
      out[1] = left;
      break;
    case 2:
      out[2] = left * left;
      break;
    case 3:
      out[3] += left;
      break;
    case 4:
      out[4] -= left;
      break;
    case 5:
      out[5] ^= left;
      break;
  }
}

CASE(dropped_by_switch) { switch_on_side<<<1, 6>>>(on_device(6), on_device(6)); }
