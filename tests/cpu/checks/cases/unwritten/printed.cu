#include "common.h"

__global__ void print_neighbour() {
  __shared__ int tile[2];
  tile[threadIdx.x] = 1;
  printf("%d\n", tile[threadIdx.x + 1]);  // found: uninitialised read
}

CASE(printed) { print_neighbour<<<1, 1>>>(); }
