#include "common.h"

__global__ void fill_around(int* values, int gap) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i != gap) values[i] = 1;
}

CASE(element_that_a_large_kernel_spares) {
  int* values = managed(1 << 18);
  fill_around<<<1024, 256>>>(values, 200'000);
  REQUIRE(++values[200'000] == 1);
}
