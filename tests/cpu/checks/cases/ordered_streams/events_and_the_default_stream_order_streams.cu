#include "common.h"

CASE(events_and_the_default_stream_order_streams) {
  int *first = on_device(32), *second = on_device(32);
  cudaStream_t a = new_stream(), b = new_stream(cudaStreamNonBlocking), c = new_stream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  fill<<<1, 32, 0, c>>>(first, 1);
  fill<<<1, 32>>>(second, 0);
  fill<<<1, 32, 0, a>>>(first, 2);
  cudaEventRecord(done, a);
  cudaStreamWaitEvent(b, done);
  copy<<<1, 32, 0, b>>>(second, first);
  cudaEventRecord(done, b);
  cudaStreamWaitEvent(c, done);
  fill<<<1, 32, 0, c>>>(first, 3);
}
