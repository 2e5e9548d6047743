#include "common.h"

__global__ void keep(Link link, Link* out) { *out = link; }

CASE(host_pointer_only_carried) {
  int own;
  Link* out = managed<Link>(1);
  keep<<<1, 1>>>({&own, 1}, out);
  cudaDeviceSynchronize();
  REQUIRE(out->host_only == &own);
}
