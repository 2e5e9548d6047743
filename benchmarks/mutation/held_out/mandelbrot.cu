#include "self_check.h"

// Fixed point, with 12 bits of fraction, so that the host and the device agree exactly.
__host__ __device__ int escape_time(int re, int im) {
  int x = 0;
  int y = 0;
  for (int step = 0; step < 64; step++) {
    int next = (x * x - y * y) / 4096 + re;
    y = x * y / 2048 + im;
    x = next;
    if (abs(x) + abs(y) > 4 * 4096) return step;
  }
  return 64;
}

__global__ void draw(int* image, int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  image[row * width + col] = escape_time(col * 16 - 8800, row * 16 - 4800);
}

int main() {
  const int width = 800, height = 600, pixels = width * height;
  int *image = new_array<int>(pixels), *d_image;
  cudaMalloc(&d_image, pixels * sizeof(int));
  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  draw<<<grid, block>>>(d_image, width, height);
  cudaMemcpy(image, d_image, pixels * sizeof(int), cudaMemcpyDeviceToHost);
  for (int i = 0; i < pixels; i++)
    expect(image[i], escape_time(i % width * 16 - 8800, i / width * 16 - 4800));
  cudaFree(d_image);
  return verdict();
}
