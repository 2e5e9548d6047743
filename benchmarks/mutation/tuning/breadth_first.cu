#include "self_check.h"

#define DEGREE 4

__global__ void expand(const int* edges, int* depths, const int* frontier, int size, int* next,
                       int* next_size, int depth) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) {
    int vertex = frontier[i];
    for (int e = 0; e < DEGREE; e++) {
      int neighbour = edges[vertex * DEGREE + e];
      if (atomicCAS(&depths[neighbour], -1, depth) != -1) continue;
      int slot = atomicAdd(&next_size[0], 1);
      next[slot] = neighbour;
    }
  }
}

int main() {
  const int n = 20000, source = 0;
  int *edges = random_array<int>(n * DEGREE, n), *depths = new_array<int>(n);
  std::vector<int> wanted(n, -1), queue{source};
  wanted[source] = 0;
  int *d_edges, *d_depths, *d_frontier, *d_next, *d_size;
  cudaMalloc(&d_edges, n * DEGREE * sizeof(int));
  cudaMalloc(&d_depths, n * sizeof(int));
  cudaMalloc(&d_frontier, n * sizeof(int));
  cudaMalloc(&d_next, n * sizeof(int));
  cudaMalloc(&d_size, sizeof(int));
  cudaMemcpy(d_edges, edges, n * DEGREE * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_depths, wanted.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_frontier, &source, sizeof(int), cudaMemcpyHostToDevice);
  for (int depth = 1, size = 1; size > 0 && depth < 100; depth++) {
    cudaMemset(d_size, 0, sizeof(int));
    expand<<<(size - 1) / 256 + 1, 256>>>(d_edges, d_depths, d_frontier, size, d_next, d_size,
                                          depth);
    cudaMemcpy(&size, d_size, sizeof(int), cudaMemcpyDeviceToHost);
    std::swap(d_frontier, d_next);
  }
  cudaMemcpy(depths, d_depths, n * sizeof(int), cudaMemcpyDeviceToHost);
  for (size_t head = 0; head < queue.size(); head++) {
    for (int e = 0; e < DEGREE; e++) {
      int neighbour = edges[queue[head] * DEGREE + e];
      if (wanted[neighbour] != -1) continue;
      wanted[neighbour] = wanted[queue[head]] + 1;
      queue.push_back(neighbour);
    }
  }
  for (int i = 0; i < n; i++) expect(depths[i], wanted[i]);
  return verdict();
}
