#include "self_check.h"

// Each block transforms one signal, with a thread for each pair of samples.
__global__ void transform(const float* signals, float* coefficients, int length) {
  extern __shared__ float averages[];
  int t = threadIdx.x, base = blockIdx.x * length;
  for (int i = t; i < length; i += blockDim.x) averages[i] = signals[base + i];
  for (int pairs = length / 2; pairs > 0; pairs /= 2) {
    __syncthreads();
    float average;
    if (t < pairs) {
      float even = averages[2 * t], odd = averages[2 * t + 1];
      average = (even + odd) / 2;
      coefficients[base + pairs + t] = (even - odd) / 2;
    }
    __syncthreads();
    if (t < pairs) averages[t] = average;
  }
  if (t == 0) coefficients[base] = averages[0];
}

int main() {
  const int count = 128, length = 512, n = count * length;
  float *signals = random_array<float>(n, 256), *coefficients = new_array<float>(n);
  float *d_signals, *d_coefficients;
  cudaMalloc(&d_signals, n * sizeof(float));
  cudaMalloc(&d_coefficients, n * sizeof(float));
  cudaMemcpy(d_signals, signals, n * sizeof(float), cudaMemcpyHostToDevice);
  transform<<<count, length / 2, length * sizeof(float)>>>(d_signals, d_coefficients, length);
  cudaMemcpy(coefficients, d_coefficients, n * sizeof(float), cudaMemcpyDeviceToHost);
  for (int base = 0; base < n; base += length) {
    float* signal = signals + base;
    for (int pairs = length / 2; pairs > 0; pairs /= 2) {
      for (int t = 0; t < pairs; t++) {
        expect(coefficients[base + pairs + t], (signal[2 * t] - signal[2 * t + 1]) / 2);
        signal[t] = (signal[2 * t] + signal[2 * t + 1]) / 2;
      }
    }
    expect(coefficients[base], signal[0]);
  }
  return verdict();
}
