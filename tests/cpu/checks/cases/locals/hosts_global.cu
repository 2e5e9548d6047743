#include "common.h"

float host_scale = 2;

__global__ void use_global(int* out) {
  out[blockIdx.x * 32 + threadIdx.x] = host_scale;  // found: read of host memory | global variable
}

CASE(hosts_global) { RUN(use_global); }
