#include "common.h"

using Step = int (*)(int);

__device__ int doubled(int value) { return 2 * value; }
__device__ Step first_step = doubled;

__global__ void apply_and_compare(Step step, int* out) { *out = step(3) + (step == doubled); }

CASE(function_from_a_symbol) {
  Step step;
  int* out = managed(1);
  cudaMemcpyFromSymbol(&step, first_step, sizeof step);
  apply_and_compare<<<1, 1>>>(step, out);
  cudaDeviceSynchronize();
  REQUIRE(*out == 7);
}
