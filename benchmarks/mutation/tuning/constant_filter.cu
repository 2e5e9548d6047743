#include "self_check.h"

#define TAPS 9
#define BLOCK 256

__constant__ float taps[TAPS];

__global__ void filter(const float* in, float* out, int n) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n) {
    float sum = 0;
    for (int k = 0; k < TAPS; k++) {
      if (i + k < n) sum += taps[k] * in[i + k];
    }
    out[i] = sum;
  }
}

int main() {
  const int n = 3000000;
  float *in = random_array<float>(n), *weights = random_array<float>(TAPS),
        *out = new_array<float>(n), *d_in, *d_out;
  cudaMalloc(&d_in, n * sizeof(float));
  cudaMalloc(&d_out, n * sizeof(float));
  cudaMemcpyToSymbol(taps, weights, TAPS * sizeof(float), 0, cudaMemcpyHostToDevice);
  cudaMemcpy(d_in, in, n * sizeof(float), cudaMemcpyHostToDevice);
  filter<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(d_in, d_out, n);
  cudaMemcpy(out, d_out, n * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < TAPS && i + k < n; k++) sum += weights[k] * in[i + k];
    expect(out[i], sum);
  }
  return verdict();
}
