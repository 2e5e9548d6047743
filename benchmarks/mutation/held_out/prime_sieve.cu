#include "self_check.h"

__global__ void cross_out(int* composite, int factor, int limit) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  int multiple = (factor + k) * factor;
  if (multiple < limit) composite[multiple] = 1;
}

__global__ void count_primes(const int* composite, int* total, int limit) {
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  int number = blockIdx.x * blockDim.x + threadIdx.x;
  if (number >= 2 && number < limit && !composite[number]) atomicAdd(&found, 1);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&total[0], found);
}

int main() {
  const int limit = 100000;
  int *d_composite, *d_total;
  cudaMalloc(&d_composite, limit * sizeof(int));
  cudaMalloc(&d_total, sizeof(int));
  cudaMemset(d_composite, 0, limit * sizeof(int));
  cudaMemset(d_total, 0, sizeof(int));
  for (int factor = 2; factor * factor < limit; factor++) {
    int multiples = limit / factor - factor + 1;
    cross_out<<<(multiples + 255) / 256, 256>>>(d_composite, factor, limit);
  }
  count_primes<<<(limit + 255) / 256, 256>>>(d_composite, d_total, limit);
  int total = 0;
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d primes below %d\n", total, limit);
  expect(total, 9592);
  cudaFree(d_composite);
  cudaFree(d_total);
  return verdict();
}
