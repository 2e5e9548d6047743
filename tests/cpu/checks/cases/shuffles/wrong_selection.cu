#include "common.h"

__global__ void sum_wrongly_selected(int* out) {
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(~0U, value, distance);  // found: shuffle from an absent lane
    value += threadIdx.x + distance < 32 ? other : 0;
  }
  if (threadIdx.x == 0) printf("sum %d\n", value);
}

CASE(wrong_selection) { sum_wrongly_selected<<<1, 20>>>(on_device(1)); }
