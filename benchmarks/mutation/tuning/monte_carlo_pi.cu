#include "self_check.h"

#define THREADS 128

__host__ __device__ int lands_inside(unsigned& state) {
  state = state * 1103515245u + 12345u;
  int x = state >> 18;
  state = state * 1103515245u + 12345u;
  int y = state >> 18;
  return x * x + y * y < 1 << 28;
}

__global__ void throw_darts(const unsigned* seeds, int* total, int darts) {
  __shared__ int hits[THREADS];
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = seeds[id];
  hits[threadIdx.x] = 0;
  for (int d = 0; d < darts; d++) hits[threadIdx.x] += lands_inside(state);
  __syncthreads();
  if (threadIdx.x == 0) {
    int sum = 0;
    for (int t = 0; t < THREADS; t++) sum += hits[t];
    atomicAdd(&total[0], sum);
  }
}

int main() {
  const int blocks = 64, n = blocks * THREADS, darts = 256;
  unsigned *seeds = random_array<unsigned>(n, 1 << 24), *d_seeds;
  int total, *d_total;
  cudaMalloc(&d_seeds, n * sizeof(unsigned));
  cudaMalloc(&d_total, sizeof(int));
  cudaMemcpy(d_seeds, seeds, n * sizeof(unsigned), cudaMemcpyHostToDevice);
  cudaMemset(d_total, 0, sizeof(int));
  throw_darts<<<blocks, THREADS>>>(d_seeds, d_total, darts);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("pi is about %f\n", 4.0 * total / (n * darts));
  int wanted = 0;
  for (int i = 0; i < n * darts; i++) wanted += lands_inside(seeds[i / darts]);
  expect(total, wanted);
  return verdict();
}
