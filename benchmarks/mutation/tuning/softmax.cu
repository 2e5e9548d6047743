#include "self_check.h"

#define BLOCK 128

__global__ void softmax(const float* in, float* out, int cols) {
  __shared__ float scratch[BLOCK];
  int t = threadIdx.x, start = blockIdx.x * cols;
  float largest = -INFINITY;
  for (int c = t; c < cols; c += BLOCK) largest = fmaxf(largest, in[start + c]);
  scratch[t] = largest;
  __syncthreads();
  for (int step = BLOCK / 2; step > 0; step /= 2) {
    if (t < step) scratch[t] = fmaxf(scratch[t], scratch[t + step]);
    __syncthreads();
  }
  largest = scratch[0];
  __syncthreads();
  float sum = 0;
  for (int c = t; c < cols; c += BLOCK) sum += expf(in[start + c] - largest);
  scratch[t] = sum;
  __syncthreads();
  for (int step = BLOCK / 2; step > 0; step /= 2) {
    if (t < step) scratch[t] += scratch[t + step];
    __syncthreads();
  }
  for (int c = t; c < cols; c += BLOCK) {
    out[start + c] = expf(in[start + c] - largest) / scratch[0];
  }
}

int main() {
  const int rows = 512, cols = 1000, n = rows * cols;
  float *in = random_array<float>(n), *d_in, *d_out;
  std::vector<float> out(n);
  cudaMalloc(&d_in, n * sizeof(float));
  cudaMalloc(&d_out, n * sizeof(float));
  cudaMemcpy(d_in, in, n * sizeof(float), cudaMemcpyHostToDevice);
  softmax<<<rows, BLOCK>>>(d_in, d_out, cols);
  cudaMemcpy(out.data(), d_out, n * sizeof(float), cudaMemcpyDeviceToHost);
  for (int start = 0; start < n; start += cols) {
    double sum = 0;
    for (int c = 0; c < cols; c++) sum += exp(in[start + c]);
    for (int c = 0; c < cols; c++) expect(out[start + c], exp(in[start + c]) / sum);
  }
  return verdict();
}
