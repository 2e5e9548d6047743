#include "self_check.h"

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
  return value;
}

__global__ void dot(const float* a, const float* b, float* result, int n) {
  __shared__ float warp_sums[8];
  float sum = 0;
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < n; i += blockDim.x * gridDim.x) sum += a[i] * b[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < 8 ? warp_sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(&result[0], sum);
}

int main() {
  const int n = 1 << 20;
  float *a = random_array<float>(n, 4), *b = random_array<float>(n, 4), *d_a, *d_b;
  float result, *d_result;
  cudaMalloc(&d_a, n * sizeof(float));
  cudaMalloc(&d_b, n * sizeof(float));
  cudaMalloc(&d_result, sizeof(float));
  cudaMemcpy(d_a, a, n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(d_b, b, n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(d_result, 0, sizeof(float));
  dot<<<128, 256>>>(d_a, d_b, d_result, n);
  cudaMemcpy(&result, d_result, sizeof(float), cudaMemcpyDeviceToHost);
  double expected = 0;
  for (int i = 0; i < n; i++) expected += a[i] * b[i];
  expect(result, expected);
  return verdict();
}
