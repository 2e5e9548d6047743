#include "common.h"

__global__ void guard_twice(int* out, int count) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  int items[2], leader;
  if (i < count) items[0] = items[1] = i;
  if (threadIdx.x == 0) leader = i;
  leader = __shfl_sync(~0U, leader, 0);
  for (int each = 0; each < 2; ++each) items[each] += leader;
  if (i < count) out[i] = items[0] + items[1];
}

CASE(unset_but_dropped) { RUN(guard_twice, 40); }
