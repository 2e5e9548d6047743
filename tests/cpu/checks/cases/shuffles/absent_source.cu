#include "common.h"

__global__ void broadcast(int* out) {
  out[threadIdx.x] = __shfl_sync(~0U, 1, 31);  // found: shuffle from an absent lane
}

CASE(absent_source) { broadcast<<<1, 8>>>(on_device(8)); }
