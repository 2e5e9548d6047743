#include "common.h"

CASE(forked_too_early) {
  int *a = on_device(32), *b = on_device(32);
  const cudaStream_t stream = new_stream(), side = new_stream();
  begin(stream);
  order(stream, side);
  fill<<<1, 32, 0, stream>>>(a);   // other
  copy<<<1, 32, 0, side>>>(b, a);  // found: race between a graph's nodes
  order(side, stream);
  end_and_launch(stream);
}
