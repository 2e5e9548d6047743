#include "common.h"

__device__ int count_down(int depth, int total) { return depth == 0 ? total : count_down(depth - 1, total + depth); }

__global__ void loop(int* out, int depth) { out[blockIdx.x * 32 + threadIdx.x] = count_down(depth, 0); }

CASE(tail_calls) { RUN(loop, 500); }
