#include "common.h"

__global__ void move_points(float2* points) {
  points[threadIdx.x].x += 1;  // found: uninitialised read | nothing has written
}

CASE(structs_never_uploaded) { move_points<<<1, 32>>>(fresh<float2>(32)); }
