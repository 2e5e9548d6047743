#include "common.h"

__global__ void flag_and_letters(int* out, int wanted) {
  bool is_odd;
  char letters[4];
  if (wanted > 0) is_odd = wanted % 2;
  letters[wanted % 4] = '^';  // The poison's own byte.
  letters[(wanted + 1) % 4] = 0;
  if (wanted > 0 && is_odd) out[blockIdx.x * 32 + threadIdx.x] = letters[1];
}

CASE(flag_set_where_used) { RUN(flag_and_letters, 5); }
