#include "common.h"

__global__ void scatter(const int* places, float* y, int count, int n) {
  if (index_in_grid() >= count) return;
  const int place = places[index_in_grid()];
  if (place < n) y[place] = 1;
}

// The places rise as evenly as an index does.
CASE(scatter_into_a_larger_array) {
  int* places = managed(512);
  for (int i = 0; i < 512; ++i) places[i] = i;
  for (const int count : {500, 512}) {
    float* y = on_device<float>(2048);
    scatter<<<2, 256>>>(places, y, count, 2048);
    fetch(y, 2048);
  }
}
