#include "self_check.h"

#include <algorithm>

#define TILE 128

// A key's place is the number of keys that come before it. Ties go by position.
__global__ void place_keys(const int* keys, int* sorted, int n) {
  __shared__ int others[TILE];
  int i = blockIdx.x * TILE + threadIdx.x;
  int key = keys[i];
  int rank = 0;
  for (int start = 0; start < n; start += TILE) {
    others[threadIdx.x] = keys[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < TILE; j++) {
      int other = others[j];
      rank += other != key ? key > other : i > start + j;
    }
    __syncthreads();
  }
  sorted[rank] = key;
}

int main() {
  const int n = 2048;
  int *keys = random_array<int>(n, 10000), *sorted = new int[n], *d_keys, *d_sorted;
  cudaMalloc(&d_keys, n * sizeof(int));
  cudaMalloc(&d_sorted, n * sizeof(int));
  cudaMemcpy(d_keys, keys, n * sizeof(int), cudaMemcpyHostToDevice);
  place_keys<<<n / TILE, TILE>>>(d_keys, d_sorted, n);
  cudaMemcpy(sorted, d_sorted, n * sizeof(int), cudaMemcpyDeviceToHost);
  std::sort(keys, keys + n);
  for (int i = 0; i < n; i++) expect(sorted[i], keys[i]);
  delete[] sorted;
  return verdict();
}
