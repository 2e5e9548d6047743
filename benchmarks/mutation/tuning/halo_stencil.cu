#include "self_check.h"

#define BLOCK 256
#define RADIUS 3

__global__ void stencil(const int* in, int* out, int n) {
  __shared__ int cache[BLOCK + 2 * RADIUS];
  int i = blockIdx.x * BLOCK + threadIdx.x;
  int at = threadIdx.x + RADIUS;
  cache[at] = i < n ? in[i] : 0;
  if (threadIdx.x < RADIUS) {
    cache[at - RADIUS] = i >= RADIUS ? in[i - RADIUS] : 0;
    cache[at + BLOCK] = i + BLOCK < n ? in[i + BLOCK] : 0;
  }
  __syncthreads();
  int sum = 0;
  for (int k = 0; k < 2 * RADIUS + 1; k++) sum += cache[at - RADIUS + k];
  if (i < n) out[i] = sum;
}

int main() {
  const int n = 400000;
  int *in = random_array<int>(n), *out = new_array<int>(n), *d_in, *d_out;
  cudaMalloc(&d_in, n * sizeof(int));
  cudaMalloc(&d_out, n * sizeof(int));
  cudaMemcpy(d_in, in, n * sizeof(int), cudaMemcpyHostToDevice);
  stencil<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(d_in, d_out, n);
  cudaMemcpy(out, d_out, n * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int j = i - RADIUS; j <= i + RADIUS; j++) sum += j >= 0 && j < n ? in[j] : 0;
    expect(out[i], sum);
  }
  return verdict();
}
