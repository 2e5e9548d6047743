#include "common.h"

__device__ __noinline__ float4 origin() { return {}; }

__global__ void start_at_origin(float4* points) {
  points[threadIdx.x] = origin();
  __syncthreads();
  points[31 - threadIdx.x].x += 1;
}

CASE(structs_set_by_a_call) { start_at_origin<<<1, 32>>>(fresh<float4>(32)); }
