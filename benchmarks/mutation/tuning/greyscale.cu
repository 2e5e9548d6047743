#include "self_check.h"

__global__ void to_grey(const unsigned char* rgb, unsigned char* grey, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height) {
    int i = row * width + col;
    grey[i] = (54 * rgb[3 * i] + 183 * rgb[3 * i + 1] + 19 * rgb[3 * i + 2]) / 256;
  }
}

int main() {
  const int width = 1000, height = 750, n = width * height;
  unsigned char *rgb = random_array<unsigned char>(3 * n, 256), *d_rgb, *d_grey;
  std::vector<unsigned char> grey(n);
  cudaMalloc(&d_rgb, 3 * n);
  cudaMalloc(&d_grey, n);
  cudaMemcpy(d_rgb, rgb, 3 * n, cudaMemcpyHostToDevice);
  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  to_grey<<<grid, block>>>(d_rgb, d_grey, width, height);
  cudaMemcpy(grey.data(), d_grey, n, cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    expect(grey[i], (54 * rgb[3 * i] + 183 * rgb[3 * i + 1] + 19 * rgb[3 * i + 2]) / 256);
  }
  return verdict();
}
