#include "common.h"

__global__ void maximum_of_tail(float* out, int count) {
  __shared__ float tile[64];
  const int own = threadIdx.x;
  if (own < count) tile[own] = own + 1;
  for (int distance = 32; distance > 0; distance /= 2) {
    __syncthreads();
    if (own < distance && tile[own + distance] > tile[own])  // found: uninitialised read
      tile[own] = tile[own + distance];
  }
  if (own == 0) *out = tile[0];
}

CASE(maximum_takes_the_tail) { maximum_of_tail<<<1, 64>>>(on_device<float>(1), 50); }
