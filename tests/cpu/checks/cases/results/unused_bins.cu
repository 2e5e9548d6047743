#include "common.h"

__global__ void count_by_bin(const int* values, int* bins, int bin_count) {
  const int bin = values[index_in_grid()] + threadIdx.x % 10;
  if (bin < bin_count) atomicAdd(&bins[bin], 1);
}

CASE(unused_bins) {
  int* bins = on_device(64);
  count_by_bin<<<2, 250>>>(on_device(500), bins, 64);
  fetch(bins, 64);
}
