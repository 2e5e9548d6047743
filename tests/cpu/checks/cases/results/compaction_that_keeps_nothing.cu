#include "common.h"

__global__ void keep_positive(const float* x, float* kept, int* count) {
  if (x[index_in_grid()] > 0) kept[atomicAdd(count, 1)] = x[index_in_grid()];
}

CASE(compaction_that_keeps_nothing) {
  float* kept = fresh(256);
  keep_positive<<<4, 64>>>(on_device<float>(256), kept, on_device(1));
  fetch(kept, 256);
}
