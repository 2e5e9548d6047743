#include "common.h"

__global__ void attract(int* out) {
  float3 force;
  force.y += threadIdx.x;  // found: uninitialised read | `force`
  out[blockIdx.x * 32 + threadIdx.x] = force.y;
}

CASE(unset_field) { RUN(attract); }
