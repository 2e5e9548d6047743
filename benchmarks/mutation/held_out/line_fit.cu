#include "self_check.h"

struct Line {
  double slope, offset;
};

__global__ void add_gradients(const double* x, const double* y, Line line, Line* gradient, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    double error = line.slope * x[i] + line.offset - y[i];
    atomicAdd(&gradient->slope, error * x[i]);
    atomicAdd(&gradient->offset, error);
  }
}

__global__ void find_residuals(const double* x, const double* y, Line line, double* residual,
                               int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) residual[i] = y[i] - (line.slope * x[i] + line.offset);
}

int main() {
  const int n = 2000, blockSize = 256;
  const int numBlocks = (n + blockSize - 1) / blockSize;
  double *x, *y, *residual;
  Line* gradient;
  cudaMallocManaged(&x, n * sizeof(double));
  cudaMallocManaged(&y, n * sizeof(double));
  cudaMallocManaged(&residual, n * sizeof(double));
  cudaMallocManaged(&gradient, sizeof(Line));
  // Each x comes twice, once above the line and once below it.
  for (int i = 0; i < n; i++) {
    x[i] = (i / 2 - 500) / 300.0;
    y[i] = 3 * x[i] - 2 + (i % 2 ? 0.25 : -0.25);
  }

  Line line = {0, 0};
  for (int epoch = 0; epoch < 40; epoch++) {
    *gradient = {0, 0};
    add_gradients<<<numBlocks, blockSize>>>(x, y, line, gradient, n);
    cudaDeviceSynchronize();
    line.slope -= 0.5 * gradient->slope / n;
    line.offset -= 0.5 * gradient->offset / n;
  }
  find_residuals<<<numBlocks, blockSize>>>(x, y, line, residual, n);
  cudaDeviceSynchronize();

  expect(line.slope, 3);
  expect(line.offset, -2);
  for (int i = 0; i < n; i++) expect(residual[i], i % 2 ? 0.25 : -0.25);
  cudaFree(x);
  cudaFree(y);
  cudaFree(residual);
  cudaFree(gradient);
  return verdict();
}
