#include "self_check.h"

struct Summary {
  int sum, evens;
};

__global__ void summarise(const int* values, Summary* summary, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  atomicAdd(&summary[0].sum, values[i]);
  atomicAdd(&bins[values[i]], 1);
}

int main() {
  const int n = 100000, levels = 40;
  int *values, *bins, sum = 0;
  Summary* summary;
  cudaMallocManaged(&values, n * sizeof(int));
  cudaMallocManaged(&bins, levels * sizeof(int));
  cudaMallocManaged(&summary, sizeof(Summary));
  cudaMemset(bins, 0, levels * sizeof(int));
  cudaMemset(summary, 0, sizeof(Summary));
  std::vector<int> expected(levels);
  for (int i = 0; i < n; i++)
    values[i] = random_below(levels), sum += values[i], expected[values[i]]++;
  summarise<<<(n + 255) / 256, 256>>>(values, summary, bins, n);
  cudaDeviceSynchronize();
  expect(summary->sum, sum);
  for (int b = 0; b < levels; b++) expect(bins[b], expected[b]);
  return verdict();
}
