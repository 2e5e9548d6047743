#include "common.h"

__global__ void accumulate_if_asked(float* y, float beta) {
  const float old = y[threadIdx.x];
  y[threadIdx.x] = beta == 0 ? 1 : 1 + beta * old;
}

__global__ void count_up(int* counts, int n) {
  for (int i = 0; i < n; ++i) {
    const int before = counts[i ? i - 1 : n];
    counts[i] = i ? before + 1 : 0;
  }
}

__global__ void gather_first(const int* places, float* y, int n) {
  const int place = places[threadIdx.x];
  y[threadIdx.x + 64] = y[place * (threadIdx.x < n)];
}

CASE(old_values_dropped) {
  float* y = fresh(128);
  int* places = fresh<int>(65);
  accumulate_if_asked<<<1, 64>>>(y, 0);
  count_up<<<1, 1>>>(places, 40);
  gather_first<<<1, 64>>>(places, y, 40);
}
