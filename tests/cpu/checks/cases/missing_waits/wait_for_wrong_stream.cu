#include "common.h"

CASE(wait_for_wrong_stream) {
  int* values = managed(32);
  cudaStream_t working = new_stream(), idle = new_stream();
  fill<<<1, 32, 0, working>>>(values, 1);  // other
  cudaStreamSynchronize(idle);
  sink = values[0];  // found: missing synchronisation
}
