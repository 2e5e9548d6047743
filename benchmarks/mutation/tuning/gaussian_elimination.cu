#include "self_check.h"

// The matrix has one more column than rows, for the right-hand side.
__global__ void find_factors(const double* matrix, double* factors, int n, int pivot) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n) factors[row] = matrix[row * (n + 1) + pivot] / matrix[pivot * (n + 1) + pivot];
}

__global__ void eliminate(double* matrix, const double* factors, int n, int pivot) {
  int row = blockIdx.x;
  if (row != pivot) {
    for (int col = pivot + threadIdx.x; col < n + 1; col += blockDim.x)
      matrix[row * (n + 1) + col] -= factors[row] * matrix[pivot * (n + 1) + col];
  }
}

int main() {
  const int n = 100, width = n + 1, cells = n * width;
  double *matrix = random_array<double>(cells), *solution = random_array<double>(n);
  for (int row = 0; row < n; row++) {
    double* equation = matrix + row * width;
    equation[row] += 8 * n;
    equation[n] = 0;
    for (int col = 0; col < n; col++) equation[n] += equation[col] * solution[col];
  }
  double *d_matrix, *d_factors;
  cudaMalloc(&d_matrix, cells * sizeof(double));
  cudaMalloc(&d_factors, n * sizeof(double));
  cudaMemcpy(d_matrix, matrix, cells * sizeof(double), cudaMemcpyHostToDevice);
  for (int pivot = 0; pivot < n; pivot++) {
    find_factors<<<(n + 63) / 64, 64>>>(d_matrix, d_factors, n, pivot);
    eliminate<<<n, 64>>>(d_matrix, d_factors, n, pivot);
  }
  cudaMemcpy(matrix, d_matrix, cells * sizeof(double), cudaMemcpyDeviceToHost);
  for (int row = 0; row < n; row++)
    expect(matrix[row * width + n] / matrix[row * width + row], solution[row]);
  return verdict();
}
