#include "common.h"

CASE(socket_beside_pending_half) {
  constexpr int kBytes = 10'000;
  char* host = reinterpret_cast<char*>(pinned(kBytes));
  int *device = on_device(kBytes), ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  cudaMemcpyAsync(host + kBytes, device, kBytes, cudaMemcpyDeviceToHost);
  REQUIRE(send(ends[0], host, kBytes, 0) == kBytes);
  REQUIRE(recv(ends[1], host + 2 * kBytes, kBytes, MSG_WAITALL) == kBytes);
}
