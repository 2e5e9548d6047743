#include "common.h"

CASE(chunks_in_streams) {
  int *host = pinned(128), *input = on_device(128), *output = on_device(128);
  for (int at = 0; at < 128; at += 32) {
    cudaStream_t stream = new_stream();
    for (int i = at; i < at + 32; ++i) host[i] = i;
    cudaMemcpyAsync(input + at, host + at, 128, cudaMemcpyHostToDevice, stream);
    copy<<<1, 32, 0, stream>>>(output + at, input + at);
    cudaMemcpyAsync(host + at, output + at, 128, cudaMemcpyDeviceToHost, stream);
    cudaStreamDestroy(stream);
  }
  cudaDeviceSynchronize();
  REQUIRE(host[127] == 127);
}
