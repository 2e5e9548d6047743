// Whole small programs, each run once. The arguments are a program's name and its size.
#include <cstring>

#include "tiled_product.cuh"
#include "timing.h"

__global__ void fill(int n, float* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = 2;
}

__global__ void add(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i];
}

__global__ void transpose(int n, const float* x, float* y) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x,
            row = blockIdx.y * blockDim.y + threadIdx.y;
  y[column * n + row] = 2 * x[row * n + column];
}

__global__ void histogram(int n, const float* x, float* bins) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[i * 2654435761U >> 24], x[i]);
}

__global__ void converge(int n, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = i;
  for (int round = 0; round < 200; ++round) value = value / 2 + 1;
  if (i < n) y[i] = value;
}

float* ones(int count) {
  float* values;
  cudaMallocManaged(&values, count * sizeof(float));
  for (int i = 0; i < count; ++i) values[i] = 1;
  return values;
}

int main(int, char** argv) {
  const auto is = [=](const char* name) { return strcmp(argv[1], name) == 0; };
  const int n = atoi(argv[2]), blocks = (n + 255) / 256;
  const int count = is("product") || is("transpose") ? n * n : is("launches") ? 32 : n;
  float *x = ones(count), *y = ones(count), expected = 2;
  if (is("fill")) fill<<<blocks, 256>>>(n, y);
  if (is("add")) add<<<blocks, 256>>>(n, x, y);
  if (is("converge")) converge<<<blocks, 256>>>(n, y);
  if (is("transpose")) transpose<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(n, x, y);
  if (is("histogram")) histogram<<<blocks, 256>>>(n, x, y), expected = 1;
  if (is("product")) {
    tiled_product<<<dim3(n / kTile, n / kTile), dim3(kTile, kTile)>>>(n, x, ones(count), y);
    expected = n;
  }
  if (is("launches")) {
    for (int launch = 0; launch < n; ++launch) add<<<1, count>>>(count, x, y);
    expected = n + 1;
  }
  cudaDeviceSynchronize();
  require(y[count - 1] == expected, argv[1]);
}
