#include "self_check.h"

#define KEY_LENGTH 7

__constant__ int shifts[KEY_LENGTH];

__device__ char rotate(char letter, int by) { return 'a' + (letter - 'a' + by + 26) % 26; }

__global__ void cipher(const char* in, char* out, int length, int direction) {
  int pos = blockIdx.x * blockDim.x + threadIdx.x;
  if (pos >= length) return;
  out[pos] = rotate(in[pos], direction * shifts[pos % KEY_LENGTH]);
}

int main() {
  const int length = 50000;
  const int key[KEY_LENGTH] = {11, 4, 12, 14, 13, 3, 18};
  char *plain = new_array<char>(length), *secret = new_array<char>(length);
  char* decoded = new_array<char>(length);
  for (int i = 0; i < length; i++) plain[i] = 'a' + random_below(26);

  char *gpu_plain, *gpu_secret, *gpu_decoded;
  cudaMalloc(&gpu_plain, length);
  cudaMalloc(&gpu_secret, length);
  cudaMalloc(&gpu_decoded, length);
  cudaMemcpyToSymbol(shifts, key, KEY_LENGTH * sizeof(int), 0, cudaMemcpyHostToDevice);
  cudaMemcpy(gpu_plain, plain, length, cudaMemcpyHostToDevice);
  int blocks = (length + 511) / 512;
  cipher<<<blocks, 512>>>(gpu_plain, gpu_secret, length, 1);
  cipher<<<blocks, 512>>>(gpu_secret, gpu_decoded, length, -1);
  cudaMemcpy(secret, gpu_secret, length, cudaMemcpyDeviceToHost);
  cudaMemcpy(decoded, gpu_decoded, length, cudaMemcpyDeviceToHost);

  for (int i = 0; i < length; i++) {
    expect(secret[i], 'a' + (plain[i] - 'a' + key[i % KEY_LENGTH]) % 26);
    expect(decoded[i], plain[i]);
  }
  return verdict();
}
