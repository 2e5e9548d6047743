#pragma once

#include <vector>

#include "../cases.h"

__device__ int index_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T = float>
T* fresh(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

template <class T>
void fetch(const T* values, size_t count) {
  std::vector<T> copy(count);
  cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost);
}

__global__ void fill(float* y, int n) {
  if (index_in_grid() < n) y[index_in_grid()] = 1;
}

__global__ void twice(const float* x, float* y, int n, int first = 0, int spared = 0) {
  const int i = first + index_in_grid();
  if (i < n - spared) y[i] = 2 * x[i];
}

__global__ void brighten(const float* x, float* y, int width, int height, int border = 0) {
  const int column = index_in_grid(), row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width - border || row >= height - border || min(row, column) < border) return;
  const int at = row * width + column;
  y[at] = x[at - border * (width + 1)] + x[at + border * (width + 1)];
}

__global__ void next_row(float* table, int row, int width) {
  const int i = index_in_grid();
  if (i >= width) return;
  const float above = table[row * width + i];  // found by table_never_*: uninitialised read
  table[(row + 1) * width + i] = i % 3 ? above : 1;
}

__global__ void keep_odd(const float* x, float* kept, int* count, int n) {
  const int i = index_in_grid();
  if (i < n && x[i] == i % 2 - 1) kept[atomicAdd(count, 1)] = i;
}
