#include "self_check.h"

#define WINDOW 2

__global__ void pool(const float* maps, float* pooled, int side, int outputs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= outputs) return;
  int across = side / WINDOW;
  int corner = i / across * WINDOW * side + i % across * WINDOW;
  float best = -INFINITY;
  for (int dy = 0; dy < WINDOW; dy++)
    for (int dx = 0; dx < WINDOW; dx++) best = fmaxf(best, maps[corner + dy * side + dx]);
  pooled[i] = best;
}

int main() {
  const int batch = 100, channels = 6, side = 28, inputs = batch * channels * side * side;
  const int outputs = inputs / (WINDOW * WINDOW);
  std::vector<float> maps(inputs), pooled(outputs), wanted(outputs, -INFINITY);
  for (float& value : maps) value = random_below(200) - 100;
  float *d_maps, *d_pooled;
  cudaMalloc(&d_maps, inputs * sizeof(float));
  cudaMalloc(&d_pooled, outputs * sizeof(float));
  cudaMemcpy(d_maps, maps.data(), inputs * sizeof(float), cudaMemcpyHostToDevice);
  pool<<<(outputs + 511) / 512, 512>>>(d_maps, d_pooled, side, outputs);
  cudaMemcpy(pooled.data(), d_pooled, outputs * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 0; i < inputs; i++) {
    float& best = wanted[i / side / WINDOW * (side / WINDOW) + i % side / WINDOW];
    best = fmaxf(best, maps[i]);
  }
  for (int i = 0; i < outputs; i++) expect(pooled[i], wanted[i]);
  cudaFree(d_maps);
  cudaFree(d_pooled);
  return verdict();
}
