#include "common.h"

int sink;

CASE(result_of_graph) {
  int* values = managed(32);
  const cudaStream_t stream = new_stream();
  begin(stream);
  fill<<<1, 32, 0, stream>>>(values);  // other
  end_and_launch(stream);
  sink = values[3];  // found: missing synchronisation
}
