#include "self_check.h"

__global__ void count_motif(const char* genome, int starts, const char* motif, int length,
                            int* matches) {
  extern __shared__ char wanted[];
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  if (threadIdx.x < length) wanted[threadIdx.x] = motif[threadIdx.x];
  __syncthreads();
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < starts) {
    int differences = 0;
    for (int k = 0; k < length; k++) differences += genome[at + k] != wanted[k];
    if (differences <= 1) atomicAdd(&found, 1);
  }
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&matches[0], found);
}

int main() {
  const char motif[] = "GATTACA";
  const int n = 500000, length = sizeof(motif) - 1, starts = n - length + 1;
  char *genome = new_array<char>(n), *d_genome, *d_motif;
  for (int i = 0; i < n; i++) genome[i] = "ACGT"[random_below(4000) / 1000];
  int matches = 0, *d_matches;
  cudaMalloc(&d_genome, n);
  cudaMalloc(&d_motif, length);
  cudaMalloc(&d_matches, sizeof(int));
  cudaMemcpy(d_genome, genome, n, cudaMemcpyHostToDevice);
  cudaMemcpy(d_motif, motif, length, cudaMemcpyHostToDevice);
  cudaMemset(d_matches, 0, sizeof(int));
  count_motif<<<(starts + 255) / 256, 256, length>>>(d_genome, starts, d_motif, length, d_matches);
  cudaMemcpy(&matches, d_matches, sizeof(int), cudaMemcpyDeviceToHost);
  int wanted = 0;
  for (int at = 0; at < starts; at++) {
    int differences = 0;
    for (int k = 0; k < length; k++) differences += genome[at + k] != motif[k];
    wanted += differences <= 1;
  }
  expect(matches, wanted);
  return verdict();
}
