#include "self_check.h"

#define UNKNOWNS 24

// Each thread solves one system by the Thomas algorithm. Both off-diagonals are -1.
__global__ void thomas(const double* diagonal, const double* rhs, double* x, int systems) {
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= systems) return;
  double upper[UNKNOWNS];
  double value[UNKNOWNS];
  upper[0] = -1 / diagonal[s];
  value[0] = rhs[s] / diagonal[s];
  for (int i = 1; i < UNKNOWNS; i++) {
    double pivot = diagonal[i * systems + s] + upper[i - 1];
    upper[i] = -1 / pivot;
    value[i] = (rhs[i * systems + s] + value[i - 1]) / pivot;
  }
  double below = 0;
  for (int i = UNKNOWNS - 1; i >= 0; i--) {
    below = value[i] - upper[i] * below;
    x[i * systems + s] = below;
  }
}

double* to_device(const std::vector<double>& values) {
  double* copy;
  cudaMalloc(&copy, values.size() * sizeof(double));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice);
  return copy;
}

int main() {
  const int systems = 1500, total = systems * UNKNOWNS;
  std::vector<double> diagonal(total), rhs(total), x(total);
  for (double& d : diagonal) d = 3 + random_below(5);
  for (double& r : rhs) r = 1 + random_below(20);
  double *d_diagonal = to_device(diagonal), *d_rhs = to_device(rhs), *d_x;
  cudaMalloc(&d_x, total * sizeof(double));
  thomas<<<(systems + 63) / 64, 64>>>(d_diagonal, d_rhs, d_x, systems);
  cudaMemcpy(x.data(), d_x, total * sizeof(double), cudaMemcpyDeviceToHost);
  for (int k = 0; k < total; k++) {
    double before = k >= systems ? x[k - systems] : 0;
    double after = k + systems < total ? x[k + systems] : 0;
    expect(diagonal[k] * x[k] - before - after, rhs[k]);
  }
  cudaFree(d_diagonal);
  cudaFree(d_rhs);
  cudaFree(d_x);
  return verdict();
}
