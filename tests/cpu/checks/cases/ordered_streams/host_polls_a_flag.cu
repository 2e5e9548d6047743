#include "common.h"

__global__ void publish(int* data, volatile int* is_ready) {
  *data = 5;
  __threadfence_system();
  *is_ready = 1;
}

CASE(host_polls_a_flag) {
  int* values = pinned(2);
  publish<<<1, 1>>>(values, values + 1);
  while (((volatile int*)values)[1] == 0) continue;
  REQUIRE(values[0] == 5);
}
