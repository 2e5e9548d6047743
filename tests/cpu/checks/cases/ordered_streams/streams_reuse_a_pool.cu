#include "common.h"

CASE(streams_reuse_a_pool) {
  for (int each = 0; each < 3; ++each) {
    int* values;
    cudaStream_t stream = new_stream();
    cudaMallocAsync(&values, 128, stream);
    fill<<<1, 32, 0, stream>>>(values, each);
    cudaFreeAsync(values, stream);
  }
}
