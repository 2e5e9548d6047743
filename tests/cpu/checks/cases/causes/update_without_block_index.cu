#include "common.h"

__global__ void increase(int* y, int n) {
  if (int(threadIdx.x) < n) y[threadIdx.x] += 1;
}

CASE(update_without_block_index) {
  int *y = on_device(128), result[128];
  increase<<<4, 32>>>(y, 128);  // found: unwritten result | blockIdx
  cudaMemcpy(result, y, sizeof result, cudaMemcpyDeviceToHost);
}
