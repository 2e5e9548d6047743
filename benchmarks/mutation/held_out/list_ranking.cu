#include "self_check.h"

__global__ void start(const int* next, int* hops, int n) {
  int node = threadIdx.x + blockIdx.x * blockDim.x;
  if (node < n) hops[node] = next[node] != node;
}

// Pointer jumping: each round doubles how far a node sees. The tail points at itself.
__global__ void jump(const int* next, const int* hops, int* new_next, int* new_hops, int n) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= n) return;
  int successor = next[node];
  new_hops[node] = hops[node] + hops[successor];
  new_next[node] = next[successor];
}

int main() {
  const int n = 5000;
  std::vector<int> order(n), next(n), hops(n);
  for (int i = 0; i < n; i++) order[i] = i;
  for (int i = n - 1; i > 0; i--) std::swap(order[i], order[random_below(i + 1)]);
  for (int i = 0; i < n; i++) next[order[i]] = order[i + 1 < n ? i + 1 : i];

  int *nextIn, *nextOut, *hopsIn, *hopsOut;
  cudaMalloc(&nextIn, n * sizeof(int));
  cudaMalloc(&nextOut, n * sizeof(int));
  cudaMalloc(&hopsIn, n * sizeof(int));
  cudaMalloc(&hopsOut, n * sizeof(int));
  cudaMemcpy(nextIn, next.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  const int blocks = (n + 255) / 256;
  start<<<blocks, 256>>>(nextIn, hopsIn, n);
  for (int reach = 1; reach < n; reach *= 2) {
    jump<<<blocks, 256>>>(nextIn, hopsIn, nextOut, hopsOut, n);
    std::swap(nextIn, nextOut);
    std::swap(hopsIn, hopsOut);
  }
  cudaMemcpy(hops.data(), hopsIn, n * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) expect(hops[order[i]], n - 1 - i);
  for (int* array : {nextIn, nextOut, hopsIn, hopsOut}) cudaFree(array);
  return verdict();
}
