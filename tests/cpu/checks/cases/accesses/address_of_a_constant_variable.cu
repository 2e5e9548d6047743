#include "common.h"

__device__ const int primes[4] = {2, 3, 5, 7};

__global__ void last_prime(const int* given, Link link, const Link* stored, int* out) {
  *out = given[3] + link.host_only[3] + stored->host_only[3];
}

CASE(address_of_a_constant_variable) {
  Link* link = managed<Link>(1);
  int* out = managed(1);
  cudaGetSymbolAddress(reinterpret_cast<void**>(&link->host_only), primes);
  last_prime<<<1, 1>>>(link->host_only, *link, link, out);
  cudaDeviceSynchronize();
  REQUIRE(*out == 21);
}
