#include "common.h"

__global__ void visit(const int* vertices, const int* edges, int* seen) {
  const int vertex = vertices[threadIdx.x];  // found: uninitialised read
  for (int each = 0; each < 2; ++each) {
    if (edges[vertex * 2 + each] > 5) seen[threadIdx.x] = 1;
  }
}

CASE(index_past_the_copy) { visit<<<1, 64>>>(partly_written(64, 40), mask_of(40), on_device(64)); }
