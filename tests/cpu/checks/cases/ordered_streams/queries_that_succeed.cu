#include "common.h"

CASE(queries_that_succeed) {
  int* values = managed(32);
  cudaStream_t stream = new_stream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  fill<<<1, 32, 0, stream>>>(values, 1);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) continue;
  REQUIRE(values[0] == 1);
  fill<<<1, 32, 0, stream>>>(values, 2);
  cudaEventRecord(done, stream);
  while (cudaEventQuery(done) == cudaErrorNotReady) continue;
  REQUIRE(values[0] == 2 && cudaGetLastError() == cudaSuccess);
}
