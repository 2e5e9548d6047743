#include "self_check.h"

#define BLOCK 128

__global__ void accelerate(const float4* bodies, float2* accelerations, int n) {
  __shared__ float4 tile[BLOCK];
  int i = blockIdx.x * BLOCK + threadIdx.x;
  float4 own = bodies[i];
  float ax = 0;
  float ay = 0;
  for (int t = 0; t < n / BLOCK; t++) {
    tile[threadIdx.x] = bodies[t * BLOCK + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < BLOCK; j++) {
      float4 other = tile[j];
      float dx = other.x - own.x, dy = other.y - own.y;
      float inverse = rsqrtf(dx * dx + dy * dy + 1);
      ax += other.w * dx * inverse * inverse * inverse;
      ay += other.w * dy * inverse * inverse * inverse;
    }
    __syncthreads();
  }
  accelerations[i] = make_float2(ax, ay);
}

int main() {
  const int n = 2048;
  float4 *bodies = new_array<float4>(n), *d_bodies;
  float2 *result = new_array<float2>(n), *d_result;
  for (int i = 0; i < n; i++) {
    bodies[i] = {1.0f * random_below(200), 1.0f * random_below(200), 0, 0.5f};
  }
  cudaMalloc(&d_bodies, n * sizeof(float4));
  cudaMalloc(&d_result, n * sizeof(float2));
  cudaMemcpy(d_bodies, bodies, n * sizeof(float4), cudaMemcpyHostToDevice);
  accelerate<<<n / BLOCK, BLOCK>>>(d_bodies, d_result, n);
  cudaMemcpy(result, d_result, n * sizeof(float2), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0;
    for (int j = 0; j < n; j++) {
      double dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y;
      double square = dx * dx + dy * dy + 1, pull = bodies[j].w / (square * sqrt(square));
      ax += dx * pull;
      ay += dy * pull;
    }
    expect(result[i].x, ax);
    expect(result[i].y, ay);
  }
  return verdict();
}
