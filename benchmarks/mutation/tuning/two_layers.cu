#include "self_check.h"

__global__ void dense(const float* weights, const float* in, float* out, int inputs, int outputs) {
  extern __shared__ float cached[];
  for (int k = threadIdx.x; k < inputs; k += blockDim.x) cached[k] = in[k];
  __syncthreads();
  int o = blockIdx.x * blockDim.x + threadIdx.x;
  if (o >= outputs) return;
  float sum = 0;
  for (int k = 0; k < inputs; k++) sum += (weights[o * inputs + k] - 1) * cached[k];
  out[o] = fmaxf(sum, 0);
}

std::vector<float> layer(const float* weights, const float* in, int inputs, int outputs) {
  std::vector<float> out(outputs);
  for (int i = 0; i < inputs * outputs; i++) out[i / inputs] += (weights[i] - 1) * in[i % inputs];
  for (float& each : out) each = fmaxf(each, 0);
  return out;
}

int main() {
  const int pixels = 784, hidden = 1000, classes = 10;
  float* first = random_array<float>(hidden * pixels, 3);
  float* second = random_array<float>(classes * hidden, 4);
  float *image = random_array<float>(pixels), scores[classes];
  float *d_first, *d_second, *d_image, *d_hidden, *d_scores;
  cudaMalloc(&d_first, hidden * pixels * sizeof(float));
  cudaMalloc(&d_second, classes * hidden * sizeof(float));
  cudaMalloc(&d_image, pixels * sizeof(float));
  cudaMalloc(&d_hidden, hidden * sizeof(float));
  cudaMalloc(&d_scores, classes * sizeof(float));
  cudaMemcpy(d_first, first, hidden * pixels * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(d_second, second, classes * hidden * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(d_image, image, pixels * sizeof(float), cudaMemcpyHostToDevice);
  int blocks = (hidden + 127) / 128;
  dense<<<blocks, 128, pixels * sizeof(float)>>>(d_first, d_image, d_hidden, pixels, hidden);
  dense<<<1, 128, hidden * sizeof(float)>>>(d_second, d_hidden, d_scores, hidden, classes);
  cudaMemcpy(scores, d_scores, classes * sizeof(float), cudaMemcpyDeviceToHost);
  auto expected = layer(second, layer(first, image, pixels, hidden).data(), hidden, classes);
  for (int c = 0; c < classes; c++) expect(scores[c], expected[c]);
  return verdict();
}
