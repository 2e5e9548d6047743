#include "self_check.h"

__device__ double integrand(double x) { return x * exp(-x); }

__global__ void simpson(double from, double width, int panels, double* areas) {
  extern __shared__ double cache[];
  int tid = threadIdx.x;
  double area = 0;
  for (int p = blockIdx.x * blockDim.x + tid; p < panels; p += gridDim.x * blockDim.x) {
    double left = from + p * width;
    area += integrand(left) + 4 * integrand(left + width / 2) + integrand(left + width);
  }
  cache[tid] = area * width / 6;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (tid < half) cache[tid] += cache[tid + half];
    __syncthreads();
  }
  if (tid == 0) areas[blockIdx.x] = cache[0];
}

int main() {
  const int panels = 100000, blocks = 24, threads = 128;
  const double from = 0, to = 3;
  double areas[blocks], *dev_areas;
  cudaMalloc((void**)&dev_areas, blocks * sizeof(double));
  simpson<<<blocks, threads, threads * sizeof(double)>>>(from, (to - from) / panels, panels,
                                                         dev_areas);
  cudaMemcpy(areas, dev_areas, blocks * sizeof(double), cudaMemcpyDeviceToHost);
  double integral = 0;
  for (int b = 0; b < blocks; b++) integral += areas[b];
  expect(integral, 1 - 4 * exp(-3.0));
  cudaFree(dev_areas);
  return verdict();
}
