#include "self_check.h"

__global__ void means(const double* table, double* mean, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  if (c < cols) {
    double sum = 0;
    for (int r = 0; r < rows; r++) sum += table[r * cols + c];
    mean[c] = sum / rows;
  }
}

__global__ void centre(double* table, const double* mean, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  int r = blockIdx.y * blockDim.y + threadIdx.y;
  if (r < rows && c < cols) table[r * cols + c] -= mean[c];
}

int main() {
  const int rows = 900, cols = 300, n = rows * cols;
  double *table = random_array<double>(n), *out = new_array<double>(n), mean[cols], *d_table,
         *d_mean;
  cudaMalloc(&d_table, n * sizeof(double));
  cudaMalloc(&d_mean, cols * sizeof(double));
  cudaMemcpy(d_table, table, n * sizeof(double), cudaMemcpyHostToDevice);
  means<<<(cols + 63) / 64, 64>>>(d_table, d_mean, rows, cols);
  dim3 block(32, 8);
  dim3 grid((cols + 31) / 32, (rows + 7) / 8);
  centre<<<grid, block>>>(d_table, d_mean, rows, cols);
  cudaMemcpy(mean, d_mean, cols * sizeof(double), cudaMemcpyDeviceToHost);
  cudaMemcpy(out, d_table, n * sizeof(double), cudaMemcpyDeviceToHost);
  for (int c = 0; c < cols; c++) {
    double sum = 0;
    for (int r = 0; r < rows; r++) sum += table[r * cols + c];
    expect(mean[c], sum / rows);
    for (int r = 0; r < rows; r++) expect(out[r * cols + c], table[r * cols + c] - sum / rows);
  }
  return verdict();
}
