#include "common.h"

CASE(host_function_sees_its_stream) {
  int* values = pinned(33);
  cudaStream_t stream = new_stream();
  fill<<<1, 32, 0, stream>>>(values, 4);
  const auto pass_on = [](void* data) { ((volatile int*)data)[32] = ((int*)data)[0]; };
  cudaLaunchHostFunc(stream, pass_on, values);
  while (((volatile int*)values)[32] == 0) continue;
  REQUIRE(values[31] == 4);
}
