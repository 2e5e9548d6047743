#include "common.h"

__global__ void capitalise(const char* from, char* to) { to[threadIdx.x] = from[threadIdx.x] - 32; }

CASE(text_in_a_larger_buffer) {
  char text[100] = "hello", *from, *to;
  const int length = strlen(text);
  cudaMalloc(&from, 100);
  cudaMalloc(&to, 100);
  cudaMemcpy(from, text, 100, cudaMemcpyHostToDevice);
  capitalise<<<1, length>>>(from, to);
  cudaMemcpy(text, to, 100, cudaMemcpyDeviceToHost);
  for (int i = 0; i < length; ++i) putchar(text[i]);
}
