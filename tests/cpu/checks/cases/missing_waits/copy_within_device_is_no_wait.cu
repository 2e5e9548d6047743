#include "common.h"

CASE(copy_within_device_is_no_wait) {
  int *values = managed(32), *device = on_device(2);
  fill<<<1, 32>>>(values, 1);  // other
  cudaMemcpy(device, device + 1, 4, cudaMemcpyDeviceToDevice);
  sink = values[0];  // found: missing synchronisation
}
