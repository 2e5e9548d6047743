#include "common.h"

CASE(pageable_memory_is_free_at_once) {
  int *device = on_device(4), word, words[4];
  cudaStream_t stream = new_stream();
  for (word = 0; word < 4; ++word) {
    cudaMemcpyAsync(device + word, &word, 4, cudaMemcpyHostToDevice, stream);
  }
  cudaMemcpyAsync(words, device, sizeof words, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  REQUIRE(words[1] == 1 && words[3] == 3);
}
