#include "common.h"

CASE(wait_for_earlier_event) {
  int* values = managed(32);
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event);
  fill<<<1, 32>>>(values, 1);  // other
  cudaEventSynchronize(event);
  sink = values[0];  // found: missing synchronisation
}
