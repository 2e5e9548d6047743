#include "common.h"

CASE(allocation_in_another_branch) {
  int* values;
  const cudaStream_t stream = new_stream(), side = new_stream();
  begin(stream);
  order(stream, side);
  cudaMallocAsync(&values, 128, stream);  // other
  fill<<<1, 32, 0, side>>>(values);       // found: race between a graph's nodes
  order(side, stream);
  end_and_launch(stream);
}
