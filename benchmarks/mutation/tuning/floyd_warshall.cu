#include "self_check.h"

#include <algorithm>

// Row k and column k do not get shorter in round k, so no thread writes what another reads.
__global__ void relax(int* distances, int n, int k) {
  int to = blockIdx.x * blockDim.x + threadIdx.x;
  int from = blockIdx.y * blockDim.y + threadIdx.y;
  if (from < n && to < n) {
    int detour = distances[from * n + k] + distances[k * n + to];
    if (distances[from * n + to] <= detour) return;
    distances[from * n + to] = detour;
  }
}

int main() {
  const int n = 200;
  int *graph = random_array<int>(n * n, 1000), *shortest = new_array<int>(n * n), *d_distances;
  for (int i = 0; i < n; i++) graph[i * n + i] = 0;
  cudaMalloc(&d_distances, n * n * sizeof(int));
  cudaMemcpy(d_distances, graph, n * n * sizeof(int), cudaMemcpyHostToDevice);
  dim3 block(16, 16);
  dim3 grid((n + 15) / 16, (n + 15) / 16);
  for (int k = 0; k < n; k++) relax<<<grid, block>>>(d_distances, n, k);
  cudaMemcpy(shortest, d_distances, n * n * sizeof(int), cudaMemcpyDeviceToHost);
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n * n; i++)
      graph[i] = std::min(graph[i], graph[i / n * n + k] + graph[k * n + i % n]);
  for (int i = 0; i < n * n; i++) expect(shortest[i], graph[i]);
  return verdict();
}
