#include "common.h"

__global__ void await_flag(int* flag, int* seen) {
  while (atomicAdd(flag, 0) == 0) continue;
  *seen = 1;
}

CASE(kernel_waits_for_another_stream) {
  int *flag = on_device(1), *seen = managed(1);
  cudaStream_t waiter = new_stream(), setter = new_stream();
  count<<<1, 1>>>(on_device(1));
  await_flag<<<1, 1, 0, waiter>>>(flag, seen);
  count<<<1, 1, 0, setter>>>(flag);
  cudaDeviceSynchronize();
  REQUIRE(*seen == 1);
}
