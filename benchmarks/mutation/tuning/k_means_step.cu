#include "self_check.h"

#define CLUSTERS 10

__global__ void assign(const int* points, const int* centres, int* sums, int* sizes, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int distances[CLUSTERS];
  for (int c = 0; c < CLUSTERS; c++) distances[c] = abs(points[i] - centres[c]);
  int nearest = 0;
  for (int c = 1; c < CLUSTERS; c++) {
    if (distances[c] < distances[nearest]) nearest = c;
  }
  atomicAdd(&sums[nearest], points[i]);
  atomicAdd(&sizes[nearest], 1);
}

int main() {
  const int n = 100000;
  int *points = random_array<int>(n, 1000), centres[CLUSTERS], sums[CLUSTERS], sizes[CLUSTERS];
  for (int c = 0; c < CLUSTERS; c++) centres[c] = 100 * c + 49;
  int *d_points, *d_centres, *d_sums, *d_sizes;
  cudaMalloc(&d_points, n * sizeof(int));
  cudaMalloc(&d_centres, CLUSTERS * sizeof(int));
  cudaMalloc(&d_sums, CLUSTERS * sizeof(int));
  cudaMalloc(&d_sizes, CLUSTERS * sizeof(int));
  cudaMemcpy(d_points, points, n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_centres, centres, CLUSTERS * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_sums, 0, CLUSTERS * sizeof(int));
  cudaMemset(d_sizes, 0, CLUSTERS * sizeof(int));
  assign<<<(n + 255) / 256, 256>>>(d_points, d_centres, d_sums, d_sizes, n);
  cudaMemcpy(sums, d_sums, CLUSTERS * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(sizes, d_sizes, CLUSTERS * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    sums[points[i] / 100] -= points[i];
    sizes[points[i] / 100]--;
  }
  for (int c = 0; c < CLUSTERS; c++) expect(abs(sums[c]) + abs(sizes[c]), 0);
  return verdict();
}
