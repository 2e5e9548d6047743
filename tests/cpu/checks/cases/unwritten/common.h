#pragma once

#include "../cases.h"

__global__ void count_between(const int* values, int low, int high, int* count) {
  const int value = values[threadIdx.x];  // found by search_*: uninitialised read
  if (value > low && value < high) atomicAdd(count, 1);
}

int* partly_written(int count, int written) {
  int* values;
  cudaMalloc(&values, count * sizeof(int));
  cudaMemset(values, 0, written * sizeof(int));
  return values;
}

// Ones for the first `count` of 64, and then zeros.
int* mask_of(int count) {
  int mask[64] = {}, *copy = on_device(64);
  for (int i = 0; i < count; ++i) mask[i] = 1;
  cudaMemcpy(copy, mask, sizeof mask, cudaMemcpyHostToDevice);
  return copy;
}

__global__ void weigh(const int* weights, const int* values, int* out) {
  const int weight = weights[threadIdx.x];
  out[threadIdx.x] = weight * values[threadIdx.x];  // found by weights_*: uninitialised read
}

template <class Aside>
__device__ void read_halo(int* out, Aside aside) {
  __shared__ int tile[33];
  tile[threadIdx.x + 1] = 1;
  __syncthreads();
  const int left = tile[threadIdx.x];
  aside();
  if (threadIdx.x > 0) out[threadIdx.x] = left;
}

__global__ void increment(const int* values, int* out, int count) {
  for (int index = blockIdx.x * blockDim.x + threadIdx.x; index < count; index += gridDim.x * blockDim.x)
    out[index] = values[index] + 1;  // found by strides_*: uninitialised read
}

__global__ void sum_partial_tiles(const float* values, float* sums, int count) {
  __shared__ float tile[32];
  const int index = blockIdx.x * 32 + threadIdx.x;
  if (index < count) tile[threadIdx.x] = values[index];
  __syncthreads();
  float sum = 0;
  for (int each = 0; each < 32; ++each) sum += tile[each];  // found by tile_*: uninitialised read
  if (index < count) sums[index] = sum;
}

template <class T>
__global__ void scale_and_drop(T* out, T before, T after) {
  __shared__ T tile[257];
  tile[threadIdx.x] = (threadIdx.x + blockIdx.x) * before;
  __syncthreads();
  const T right = tile[threadIdx.x + 1];
  out[blockIdx.x * 256 + threadIdx.x] = ((threadIdx.x < 255 ? right : 0) + blockIdx.x) * after;
}
