#include "common.h"

CASE(host_threads_with_streams_of_their_own) {
  int* values = managed(64);
  const auto work = [](int* own) {
    for (int round = 0; round < 50; ++round) {
      fill<<<1, 32, 0, cudaStreamPerThread>>>(own, round);
      cudaStreamSynchronize(cudaStreamPerThread);
      REQUIRE(own[31] == round);
    }
  };
  std::thread other(work, values + 32);
  work(values);
  other.join();
}
