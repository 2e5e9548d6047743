#include "common.h"

__global__ void copy_square(const float* from, float* to) { to[threadIdx.x] = from[threadIdx.x]; }

CASE(one_row_of_a_square) {
  const int side = 10;
  float square[side * side] = {}, *from, *to;
  cudaMalloc(&from, side * side * sizeof(float));
  cudaMalloc(&to, side * side * sizeof(float));
  cudaMemcpy(from, square, sizeof square, cudaMemcpyHostToDevice);
  copy_square<<<1, side>>>(from, to);  // found: unwritten result | last 90 elements
  cudaMemcpy(square, to, sizeof square, cudaMemcpyDeviceToHost);
  for (int i = 0; i < side; ++i) printf("%d\n", square[i * side] == 1);
}
