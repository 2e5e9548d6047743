#include "self_check.h"

#define SPHERES 5

struct Sphere {
  int x, y, z, radius;
};

__constant__ Sphere scene[SPHERES];

__host__ __device__ bool contains(Sphere s, int x, int y, int z) {
  return (x - s.x) * (x - s.x) + (y - s.y) * (y - s.y) + (z - s.z) * (z - s.z) <=
         s.radius * s.radius;
}

__global__ void voxelise(int* density, int nx, int ny, int nz) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < nx && y < ny && z < nz) {
    int inside = 0;
    for (int s = 0; s < SPHERES; s++) inside += contains(scene[s], x, y, z);
    density[(z * ny + y) * nx + x] = inside;
  }
}

__global__ void x_ray(const int* density, int* film, int area, int nz) {
  int ray = blockIdx.x * blockDim.x + threadIdx.x;
  if (ray >= area) return;
  int absorbed = 0;
  for (int z = 0; z < nz; z++) absorbed += density[z * area + ray];
  film[ray] = absorbed;
}

int main() {
  const int nx = 50, ny = 44, nz = 30, area = nx * ny;
  Sphere spheres[SPHERES];
  for (Sphere& s : spheres)
    s = {random_below(nx), random_below(ny), random_below(nz), 8 + random_below(12)};
  int *d_density, *d_film, *film = new_array<int>(area);
  cudaMalloc(&d_density, area * nz * sizeof(int));
  cudaMalloc(&d_film, area * sizeof(int));
  cudaMemcpyToSymbol(scene, spheres, sizeof(spheres));
  dim3 block(8, 8, 4);
  dim3 grid((nx + 7) / 8, (ny + 7) / 8, (nz + 3) / 4);
  voxelise<<<grid, block>>>(d_density, nx, ny, nz);
  x_ray<<<(area + 127) / 128, 128>>>(d_density, d_film, area, nz);
  cudaMemcpy(film, d_film, area * sizeof(int), cudaMemcpyDeviceToHost);

  for (int ray = 0; ray < area; ray++) {
    int wanted = 0;
    for (int z = 0; z < nz; z++)
      for (Sphere s : spheres) wanted += contains(s, ray % nx, ray / nx, z);
    expect(film[ray], wanted);
  }
  free(film);
  cudaFree(d_density);
  cudaFree(d_film);
  return verdict();
}
