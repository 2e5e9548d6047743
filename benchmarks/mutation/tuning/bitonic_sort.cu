#include "self_check.h"

#include <algorithm>

#define BLOCK 512

__global__ void sort_segments(const int* in, int* out) {
  __shared__ int keys[BLOCK];
  int t = threadIdx.x;
  int i = blockIdx.x * BLOCK + t;
  keys[t] = in[i];
  __syncthreads();
  for (int size = 2; size <= BLOCK; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      int partner = t ^ distance;
      if (t < partner) {
        int low = min(keys[t], keys[partner]), high = max(keys[t], keys[partner]);
        keys[t] = t & size ? high : low;
        keys[partner] = t & size ? low : high;
      }
      __syncthreads();
    }
  }
  out[i] = keys[t];
}

int main() {
  const int n = 1 << 15;
  int *in = random_array<int>(n, 10000), *out = new_array<int>(n), *d_in, *d_out;
  cudaMalloc(&d_in, n * sizeof(int));
  cudaMalloc(&d_out, n * sizeof(int));
  cudaMemcpy(d_in, in, n * sizeof(int), cudaMemcpyHostToDevice);
  sort_segments<<<n / BLOCK, BLOCK>>>(d_in, d_out);
  cudaMemcpy(out, d_out, n * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i += BLOCK) std::sort(in + i, in + i + BLOCK);
  for (int i = 0; i < n; i++) expect(out[i], in[i]);
  return verdict();
}
