#include "common.h"

__global__ void as_numbers(const int* data, void (*function)(int*), size_t* out) {
  out[0] = size_t(data) / 2, out[1] = size_t(function) / 2;
}

CASE(host_addresses_keep_their_values) {
  int own;
  size_t* out = managed<size_t>(2);
  as_numbers<<<1, 1>>>(&own, finish, out);
  cudaDeviceSynchronize();
  REQUIRE(out[0] == size_t(&own) / 2 && out[1] == size_t(finish) / 2);
}
