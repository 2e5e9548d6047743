#include "self_check.h"

__global__ void bias_relu(const float* in, const float* bias, float* out, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / cols, col = i % cols;
  if (row < rows) out[row * cols + col] = fmaxf(in[row * cols + col] + bias[col] - 5, 0);
}

__global__ void arg_max(const float* scores, int* labels, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int best = 0;
  for (int c = 1; c < cols; c++)
    best = scores[row * cols + c] > scores[row * cols + best] ? c : best;
  labels[row] = best;
}

int main() {
  const int rows = 5003, cols = 10, n = rows * cols;
  float *in = random_array<float>(n, 50), *bias = random_array<float>(cols), *d_in, *d_bias, *d_out;
  int* d_labels;
  cudaMalloc(&d_in, n * sizeof(float));
  cudaMalloc(&d_bias, cols * sizeof(float));
  cudaMalloc(&d_out, n * sizeof(float));
  cudaMalloc(&d_labels, rows * sizeof(int));
  cudaMemcpy(d_in, in, n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(d_bias, bias, cols * sizeof(float), cudaMemcpyHostToDevice);
  bias_relu<<<(n + 255) / 256, 256>>>(d_in, d_bias, d_out, rows, cols);
  arg_max<<<(rows + 127) / 128, 128>>>(d_out, d_labels, rows, cols);
  std::vector<int> labels(rows);
  cudaMemcpy(labels.data(), d_labels, rows * sizeof(int), cudaMemcpyDeviceToHost);
  for (int r = 0; r < rows; r++) {
    auto score = [&](int c) { return fmaxf(in[r * cols + c] + bias[c] - 5, 0); };
    int best = 0;
    for (int c = 1; c < cols; c++)
      if (score(c) > score(best)) best = c;
    expect(labels[r], best);
  }
  return verdict();
}
