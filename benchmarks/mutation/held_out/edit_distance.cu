#include "self_check.h"

__global__ void fill_borders(int* table, int rows, int cols) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k < rows) table[k * cols] = k;
  if (k < cols) table[k] = k;
}

__global__ void fill_diagonal(int* table, const char* a, const char* b, int rows, int cols, int d) {
  int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
  int j = d - i;
  if (i >= rows || j < 1 || j >= cols) return;
  int change = table[(i - 1) * cols + j - 1] + (a[i - 1] != b[j - 1]);
  int gap = min(table[(i - 1) * cols + j], table[i * cols + j - 1]) + 1;
  table[i * cols + j] = min(change, gap);
}

int main() {
  const int rows = 151, cols = 201;
  char *a = random_array<char>(rows - 1, 4), *b = random_array<char>(cols - 1, 4);
  char *dev_a, *dev_b;
  int* dev_table;
  cudaMalloc((void**)&dev_a, rows - 1);
  cudaMalloc((void**)&dev_b, cols - 1);
  cudaMalloc((void**)&dev_table, rows * cols * sizeof(int));
  cudaMemcpy(dev_a, a, rows - 1, cudaMemcpyHostToDevice);
  cudaMemcpy(dev_b, b, cols - 1, cudaMemcpyHostToDevice);
  fill_borders<<<(cols + 63) / 64, 64>>>(dev_table, rows, cols);
  for (int d = 2; d <= rows + cols - 2; d++)
    fill_diagonal<<<(rows + 63) / 64, 64>>>(dev_table, dev_a, dev_b, rows, cols, d);
  int distance;
  cudaMemcpy(&distance, dev_table + rows * cols - 1, sizeof(int), cudaMemcpyDeviceToHost);

  std::vector<int> above(cols), here(cols);
  for (int j = 0; j < cols; j++) above[j] = j;
  for (int i = 1; i < rows; i++) {
    here[0] = i;
    for (int j = 1; j < cols; j++)
      here[j] = fmin(above[j - 1] + (a[i - 1] != b[j - 1]), fmin(above[j], here[j - 1]) + 1);
    above.swap(here);
  }
  expect(distance, above.back());
  cudaFree(dev_a);
  cudaFree(dev_b);
  cudaFree(dev_table);
  return verdict();
}
