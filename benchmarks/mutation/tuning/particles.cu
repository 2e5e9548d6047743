#include "self_check.h"

struct Particle {
  float x, y, vx, vy;
  int bounces;
};

__global__ void advance(Particle* particles, float dt, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle p = particles[i];
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.bounces += 1;
  particles[i] = p;
}

int main() {
  const int n = 150000, steps = 40;
  std::vector<Particle> before(n), after(n);
  for (auto& p : before)
    p = {1.0f * random_below(9), 1.0f * random_below(9), 1.0f * random_below(9), 2, 0};
  Particle* d_particles;
  cudaMalloc(&d_particles, n * sizeof(Particle));
  cudaMemcpy(d_particles, before.data(), n * sizeof(Particle), cudaMemcpyHostToDevice);
  for (int s = 0; s < steps; s++) advance<<<(n + 255) / 256, 256>>>(d_particles, 0.5f, n);
  cudaMemcpy(after.data(), d_particles, n * sizeof(Particle), cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    expect(after[i].x, before[i].x + 20 * before[i].vx);
    expect(after[i].bounces, steps);
  }
  return verdict();
}
