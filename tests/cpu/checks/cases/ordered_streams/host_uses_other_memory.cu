#include "common.h"

__managed__ int answer, unrelated;

__global__ void reply() { answer = 42; }

CASE(host_uses_other_memory) {
  int *values = managed(2048), *others = managed(8);
  fill<<<1, 32>>>(values + 1000, 1);
  reply<<<1, 1>>>();
  for (int i = 0; i < 2048; ++i) {
    if (i < 1000 || i >= 1032) values[i] = 2;
  }
  others[0] = unrelated = 3;
  cudaDeviceSynchronize();
  REQUIRE(values[999] == 2 && values[1000] == 1 && values[1032] == 2 && answer == 42);
}
