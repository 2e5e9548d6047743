#include "self_check.h"

#define SIDE 5

__constant__ float mask[SIDE * SIDE];

__global__ void convolve(const float* in, float* out, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  float sum = 0;
  for (int j = 0; j < SIDE; j++) {
    for (int i = 0; i < SIDE; i++) {
      int x = col + i - SIDE / 2, y = row + j - SIDE / 2;
      if (x >= 0 && x < width && y >= 0 && y < height) {
        sum += in[y * width + x] * mask[j * SIDE + i];
      }
    }
  }
  out[row * width + col] = sum;
}

int main() {
  const int width = 500, height = 375, n = width * height;
  float *in = random_array<float>(n), *weights = random_array<float>(SIDE * SIDE);
  float *out = new_array<float>(n), *d_in, *d_out;
  cudaMalloc(&d_in, n * sizeof(float));
  cudaMalloc(&d_out, n * sizeof(float));
  cudaMemcpyToSymbol(mask, weights, sizeof(mask));
  cudaMemcpy(d_in, in, n * sizeof(float), cudaMemcpyHostToDevice);
  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  convolve<<<grid, block>>>(d_in, d_out, width, height);
  cudaMemcpy(out, d_out, n * sizeof(float), cudaMemcpyDeviceToHost);
  for (int p = 0; p < n; p++) {
    float sum = 0;
    for (int k = 0; k < SIDE * SIDE; k++) {
      int x = p % width + k % SIDE - SIDE / 2, y = p / width + k / SIDE - SIDE / 2;
      if (x >= 0 && x < width && y >= 0 && y < height) sum += in[y * width + x] * weights[k];
    }
    expect(out[p], sum);
  }
  return verdict();
}
