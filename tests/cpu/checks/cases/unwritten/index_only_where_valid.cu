#include "common.h"

__global__ void gather_valid(const int* places, const int* valid, const int* values, int* out) {
  const int place = places[threadIdx.x];
  if (valid[threadIdx.x]) out[threadIdx.x] = values[place];
}

CASE(index_only_where_valid) { gather_valid<<<1, 64>>>(partly_written(64, 40), mask_of(40), mask_of(40), on_device(64)); }
