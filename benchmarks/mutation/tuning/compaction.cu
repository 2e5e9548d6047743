#include "self_check.h"

__global__ void keep_odd(const int* in, int* out, int* count, int n) {
  __shared__ int kept, start;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) kept = 0;
  __syncthreads();
  int slot = -1;
  if (i < n && in[i] % 2) slot = atomicAdd(&kept, 1);
  __syncthreads();
  if (threadIdx.x == 0) start = atomicAdd(&count[0], kept);
  __syncthreads();
  if (slot != -1) out[start + slot] = in[i];
}

int main() {
  const int n = 300000;
  int *in = random_array<int>(n, 100), *out = new_array<int>(n), count = 0;
  int *d_in, *d_out, *d_count;
  cudaMalloc(&d_in, n * sizeof(int));
  cudaMalloc(&d_out, n * sizeof(int));
  cudaMalloc(&d_count, sizeof(int));
  cudaMemcpy(d_in, in, n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_count, 0, sizeof(int));
  keep_odd<<<(n + 255) / 256, 256>>>(d_in, d_out, d_count, n);
  cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(out, d_out, n * sizeof(int), cudaMemcpyDeviceToHost);
  long difference = 0;
  for (int i = 0; i < n; i++) difference += in[i] % 2 * in[i] - (i < count ? out[i] : 0);
  expect(difference, 0);
  return verdict();
}
