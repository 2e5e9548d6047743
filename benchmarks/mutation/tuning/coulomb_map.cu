#include "self_check.h"

#define CHUNK 64

struct Atom {
  float x, y, z, charge;
};

__constant__ Atom chunk[CHUNK];

__global__ void add_potential(float* map, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < side && y < side) {
    float energy = 0.0f;
    for (int a = 0; a < CHUNK; a++) {
      Atom atom = chunk[a];
      float dx = x - atom.x, dy = y - atom.y;
      energy += atom.charge / sqrtf(dx * dx + dy * dy + atom.z * atom.z);
    }
    map[y * side + x] += energy;
  }
}

int main() {
  const int side = 150, points = side * side, count = 4 * CHUNK;
  Atom atoms[count];
  for (Atom& atom : atoms) {
    atom.x = random_below(side);
    atom.y = random_below(side);
    atom.z = 1 + random_below(20);
    atom.charge = 1 + random_below(3);
  }
  float *map = new_array<float>(points), *d_map;
  cudaMalloc(&d_map, points * sizeof(float));
  cudaMemset(d_map, 0, points * sizeof(float));
  dim3 block(32, 8);
  dim3 grid((side + 31) / 32, (side + 7) / 8);
  for (int first = 0; first < count; first += CHUNK) {
    cudaMemcpyToSymbol(chunk, atoms + first, CHUNK * sizeof(Atom), 0, cudaMemcpyHostToDevice);
    add_potential<<<grid, block>>>(d_map, side);
  }
  cudaMemcpy(map, d_map, points * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 0; i < points; i++) {
    double energy = 0;
    for (const Atom& atom : atoms) {
      double dx = i % side - atom.x, dy = i / side - atom.y;
      energy += atom.charge / sqrt(dx * dx + dy * dy + atom.z * atom.z);
    }
    expect(map[i], energy);
  }
  return verdict();
}
