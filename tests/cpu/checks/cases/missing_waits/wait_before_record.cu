#include "common.h"

CASE(wait_before_record) {
  int *first = on_device(32), *second = on_device(32);
  cudaStream_t producer = new_stream(), consumer = new_stream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  cudaStreamWaitEvent(consumer, done);
  fill<<<1, 32, 0, producer>>>(first, 1);  // other
  cudaEventRecord(done, producer);
  copy<<<1, 32, 0, consumer>>>(second, first);  // found: race between streams
}
