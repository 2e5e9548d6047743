#include "common.h"

CASE(graph_beside_stream) {
  int *a = on_device(32), *b = on_device(32);
  const cudaStream_t stream = new_stream();
  begin(stream);
  fill<<<1, 32, 0, stream>>>(a);  // other
  end_and_launch(stream);
  copy<<<1, 32, 0, new_stream()>>>(b, a);  // found: race between streams
}
