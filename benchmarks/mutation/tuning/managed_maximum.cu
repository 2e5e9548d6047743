#include "self_check.h"

#define BLOCK 256

__global__ void block_maxima(const int* in, int* maxima, int n) {
  __shared__ int best[BLOCK];
  int t = threadIdx.x;
  int i = blockIdx.x * BLOCK + t;
  best[t] = 0;
  if (i < n) best[t] = in[i];
  __syncthreads();
  for (int step = 1; step < BLOCK; step *= 2) {
    if (t % (2 * step) == 0) best[t] = max(best[t], best[t + step]);
    __syncthreads();
  }
  if (t == 0) maxima[blockIdx.x] = best[0];
}

int main() {
  const int n = 250000, blocks = 977;
  int *in, *maxima;
  cudaMallocManaged(&in, n * sizeof(int));
  cudaMallocManaged(&maxima, blocks * sizeof(int));
  std::vector<int> expected(blocks);
  for (int i = 0; i < n; i++) {
    in[i] = random_below(100000);
    expected[i / BLOCK] = std::max(expected[i / BLOCK], in[i]);
  }
  block_maxima<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in, maxima, n);
  cudaDeviceSynchronize();
  for (int b = 0; b < blocks; b++) expect(maxima[b], expected[b]);
  return verdict();
}
