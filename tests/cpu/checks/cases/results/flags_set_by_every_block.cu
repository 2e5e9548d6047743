#include "common.h"

__global__ void mark_seen(const int* values, int* seen) { seen[values[index_in_grid()] + threadIdx.x] = 1; }

CASE(flags_set_by_every_block) {
  int* seen = on_device(1000);
  mark_seen<<<4, 256>>>(on_device(1024), seen);
  fetch(seen, 1000);
}
