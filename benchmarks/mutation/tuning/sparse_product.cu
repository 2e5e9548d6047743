#include "self_check.h"

__global__ void multiply(const int* starts, const int* columns, const float* values, const float* x,
                         float* y, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

int main() {
  const int rows = 50000;
  int* starts = new_array<int>(rows + 1);
  starts[0] = 0;
  for (int r = 0; r < rows; r++) starts[r + 1] = starts[r] + 1 + random_below(15);
  int entries = starts[rows], *columns = random_array<int>(entries, rows), *d_starts, *d_columns;
  float *values = random_array<float>(entries), *x = random_array<float>(rows);
  float *y = new_array<float>(rows), *d_values, *d_x, *d_y;
  cudaMalloc(&d_starts, (rows + 1) * sizeof(int));
  cudaMalloc(&d_columns, entries * sizeof(int));
  cudaMalloc(&d_values, entries * sizeof(float));
  cudaMalloc(&d_x, rows * sizeof(float));
  cudaMalloc(&d_y, rows * sizeof(float));
  cudaMemcpy(d_starts, starts, (rows + 1) * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_columns, columns, entries * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_values, values, entries * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(d_x, x, rows * sizeof(float), cudaMemcpyHostToDevice);
  multiply<<<(rows + 255) / 256, 256>>>(d_starts, d_columns, d_values, d_x, d_y, rows);
  cudaMemcpy(y, d_y, rows * sizeof(float), cudaMemcpyDeviceToHost);
  for (int r = 0; r < rows; r++) {
    float sum = 0;
    for (int k = starts[r]; k < starts[r + 1]; k++) sum += values[k] * x[columns[k]];
    expect(y[r], sum);
  }
  return verdict();
}
