#include "self_check.h"

#define STRIP 50

__global__ void add_strips(const float* table, float* sums, int rows, int cols) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= cols) return;
  int first = blockIdx.y * STRIP, last = min(first + STRIP, rows);
  float sum = 0.0f;
  for (int row = first; row < last; row++) sum += table[row * cols + col];
  atomicAdd(&sums[col], sum);
}

__global__ void centre(float* table, const float* sums, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows * cols) table[i] -= sums[i % cols] / rows;
}

int main() {
  const int rows = 1200, cols = 300, n = rows * cols;
  float *table = random_array<float>(n), *d_table, *d_sums;
  std::vector<float> centred(n), sums(cols);
  cudaMalloc(&d_table, n * sizeof(float));
  cudaMalloc(&d_sums, cols * sizeof(float));
  cudaMemcpy(d_table, table, n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(d_sums, 0, cols * sizeof(float));
  dim3 grid((cols + 127) / 128, rows / STRIP);
  add_strips<<<grid, 128>>>(d_table, d_sums, rows, cols);
  centre<<<(n + 255) / 256, 256>>>(d_table, d_sums, rows, cols);
  cudaMemcpy(centred.data(), d_table, n * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) sums[i % cols] += table[i];
  for (int i = 0; i < n; i++) expect(centred[i], table[i] - sums[i % cols] / rows);
  return verdict();
}
