#include "self_check.h"

#include <algorithm>

#define CLASSES 3

// A query takes the class that is commonest among the samples near it.
__host__ __device__ int is_near(float2 a, float2 b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) <= 400;
}

__global__ void classify(const float2* samples, const int* classes, int known,
                         const float2* queries, int* answers, int n) {
  int q = blockIdx.x * blockDim.x + threadIdx.x;
  if (q >= n) return;
  int votes[CLASSES];
  for (int c = 0; c < CLASSES; c++) votes[c] = 0;
  for (int s = 0; s < known; s++) {
    int voter = classes[s];
    votes[voter] += is_near(queries[q], samples[s]);
  }
  int winner = 0;
  for (int c = 1; c < CLASSES; c++) winner = votes[c] > votes[winner] ? c : winner;
  answers[q] = winner;
}

int main() {
  const int known = 1500, n = 1000;
  std::vector<float2> samples(known), queries(n);
  for (float2& point : samples) point = {1.0f * random_below(200), 1.0f * random_below(200)};
  for (float2& point : queries) point = {1.0f * random_below(200), 1.0f * random_below(200)};
  int *classes = random_array<int>(known, CLASSES), answers[n], *d_classes, *d_answers;
  float2 *d_samples, *d_queries;
  cudaMalloc(&d_samples, known * sizeof(float2));
  cudaMalloc(&d_classes, known * sizeof(int));
  cudaMalloc(&d_queries, n * sizeof(float2));
  cudaMalloc(&d_answers, n * sizeof(int));
  cudaMemcpy(d_samples, samples.data(), known * sizeof(float2), cudaMemcpyHostToDevice);
  cudaMemcpy(d_classes, classes, known * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_queries, queries.data(), n * sizeof(float2), cudaMemcpyHostToDevice);
  classify<<<(n + 127) / 128, 128>>>(d_samples, d_classes, known, d_queries, d_answers, n);
  cudaMemcpy(answers, d_answers, n * sizeof(int), cudaMemcpyDeviceToHost);
  for (int q = 0; q < n; q++) {
    int votes[CLASSES] = {};
    for (int s = 0; s < known; s++) votes[classes[s]] += is_near(queries[q], samples[s]);
    expect(answers[q], std::max_element(votes, votes + CLASSES) - votes);
  }
  return verdict();
}
