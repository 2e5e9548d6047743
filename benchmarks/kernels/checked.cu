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

__global__ void escape(int n, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float start = -0.7f * i / n;
  float real = 0, imaginary = 0;
  int rounds = 0;
  for (; rounds < 500 && real * real + imaginary * imaginary < 4; ++rounds) {
    const float next = real * real - imaginary * imaginary + start;
    imaginary = min(2 * real * imaginary + 0.1f, 1.0f), real = next > 1 ? 1 : next;
  }
  y[i] = rounds > 0 ? 2 : real;
}

__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(float* y) {
  y[blockIdx.x * blockDim.x + threadIdx.x] =
      fibonacci(int(y[blockIdx.x * blockDim.x + threadIdx.x]) + 9) - 53;
}

__global__ void sort_own(float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int own[16];
  for (int each = 0; each < 16; ++each) {
    int place = each, value = (i + each) * 2654435761U >> 8;
    for (; place > 0 && own[place - 1] > value; --place) own[place] = own[place - 1];
    own[place] = value;
  }
  y[i] = 1 + (own[0] <= own[15]);
}

__global__ void shuffle(float* y) {
  float value = 2;
  for (int round = 0; round < 20; ++round)
    value = (value + __shfl_xor_sync(~0U, value, 1 << round % 5)) / 2;
  y[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

// It takes each index below n, a power of two, to another.
__device__ unsigned scramble(unsigned index, unsigned n) {
  index = index * 2654435761U % n;
  return (index ^ index >> 11) * 2246822519U % n;
}

__global__ void gather(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = 2 * x[scramble(i, n)];
}

__global__ void scatter(int n, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[scramble(i, n)] = 2 * x[i];
}

__device__ int lock;

__global__ void take_turns(volatile float* total) {
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  __threadfence();
  *total = 3 - *total;
  __threadfence();
  atomicExch(&lock, 0);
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
  if (is("escape")) escape<<<blocks, 256>>>(n, y);
  if (is("recurse")) recurse<<<blocks, 256>>>(y);
  if (is("sort")) sort_own<<<blocks, 256>>>(y);
  if (is("shuffle")) shuffle<<<blocks, 256>>>(y);
  if (is("gather")) gather<<<blocks, 256>>>(n, x, y);
  if (is("scatter")) scatter<<<blocks, 256>>>(n, x, y);
  if (is("lock")) take_turns<<<blocks, 256>>>(y + n - 1), expected = 1;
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
