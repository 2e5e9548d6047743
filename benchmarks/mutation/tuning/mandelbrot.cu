#include "self_check.h"

__global__ void escape(int* counts, int width, int height, int limit) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  unsigned value = row * 7 + col + 1;
  int steps = 0;
  while (value != 1 && steps != limit) {
    value = value % 2 ? 3 * value + 1 : value / 2;
    steps++;
  }
  counts[row * width + col] = steps;
}

int main() {
  const int width = 1000, height = 700, n = width * height;
  int *counts = new_array<int>(n), *d_counts;
  cudaMalloc(&d_counts, n * sizeof(int));
  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  escape<<<grid, block>>>(d_counts, width, height, 60);
  cudaMemcpy(counts, d_counts, n * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    unsigned value = i / width * 7 + i % width + 1;
    int steps = 0;
    for (; value != 1 && steps != 60; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
    expect(counts[i], steps);
  }
  return verdict();
}
