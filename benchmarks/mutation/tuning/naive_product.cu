#include "self_check.h"

__global__ void multiply(const float* a, const float* b, float* c, int m, int n, int depth) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < m && col < n) {
    float sum = 0.0f;
    for (int k = 0; k < depth; k++) sum += a[row * depth + k] * b[k * n + col];
    c[row * n + col] = sum;
  }
}

int main() {
  const int m = 300, n = 250, depth = 400;
  float *a = random_array<float>(m * depth), *b = random_array<float>(depth * n);
  float *c = new_array<float>(m * n), *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, m * depth * sizeof(float));
  cudaMalloc(&d_b, depth * n * sizeof(float));
  cudaMalloc(&d_c, m * n * sizeof(float));
  cudaMemcpy(d_a, a, m * depth * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, depth * n * sizeof(float), cudaMemcpyHostToDevice);
  dim3 block(16, 16);
  dim3 grid((n + 15) / 16, (m + 15) / 16);
  multiply<<<grid, block>>>(d_a, d_b, d_c, m, n, depth);
  cudaMemcpy(c, d_c, m * n * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 0; i < m * n; i++) {
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += a[i / n * depth + k] * b[k * n + i % n];
    expect(c[i], sum);
  }
  return verdict();
}
