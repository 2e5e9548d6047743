#include "common.h"

__global__ void echo(volatile int* mail, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    while (mail[0] != round) continue;
    mail[1] = round;
  }
}

CASE(kernel_talks_with_the_host) {
  volatile int* mail = pinned(2);
  int* after = managed(32);
  fill<<<1, 32>>>(after, 0);  // A GPU may load a kernel only while no other is running.
  echo<<<1, 1>>>(mail, 20);
  fill<<<1, 32>>>(after, 9);
  REQUIRE(cudaStreamQuery(0) == cudaErrorNotReady && cudaStreamQuery(0) == cudaErrorNotReady);
  for (int round = 1; round <= 20; ++round) {
    mail[0] = round;
    while (mail[1] != round) continue;
  }
  cudaDeviceSynchronize();
  REQUIRE(after[0] == 9);
}
