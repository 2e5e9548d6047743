#include "common.h"

__global__ void count_down(int* out, const int* offset, bool has_offset, const int** kept) {
  out[threadIdx.x] = -1 - int(threadIdx.x) / 2 + (has_offset ? *offset : 0);
  if (threadIdx.x == 0) *kept = offset;
}

// Pairs of small negative ints have the high bits of an address of the system's.
CASE(host_pointer_never_followed) {
  int offset = 7, *out = managed(64);
  const int** kept = managed<const int*>(1);
  count_down<<<1, 64>>>(out, &offset, false, kept);
  cudaDeviceSynchronize();
  for (int i = 0; i < 64; ++i) REQUIRE(out[i] == -1 - i / 2);
  REQUIRE(*kept == &offset);
}
