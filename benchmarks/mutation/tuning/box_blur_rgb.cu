#include "self_check.h"

__global__ void blur(const unsigned char* in, unsigned char* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  for (int c = 0; c < 3; c++) {
    int sum = 0;
    int count = 0;
    for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++) {
        int u = x + dx, v = y + dy;
        if (u >= 0 && u < width && v >= 0 && v < height) {
          sum += in[(v * width + u) * 3 + c];
          count++;
        }
      }
    }
    out[(y * width + x) * 3 + c] = sum / count;
  }
}

int main() {
  const int width = 900, height = 650, n = width * height * 3;
  unsigned char *in = random_array<unsigned char>(n, 256), *d_in, *d_out;
  std::vector<unsigned char> out(n);
  cudaMalloc(&d_in, n);
  cudaMalloc(&d_out, n);
  cudaMemcpy(d_in, in, n, cudaMemcpyHostToDevice);
  dim3 block(16, 16);
  dim3 grid((width + 15) / 16, (height + 15) / 16);
  blur<<<grid, block>>>(d_in, d_out, width, height);
  cudaMemcpy(out.data(), d_out, n, cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) {
    int x = i / 3 % width, y = i / 3 / width, sum = 0, count = 0;
    for (int v = std::max(y - 1, 0); v <= std::min(y + 1, height - 1); v++)
      for (int u = std::max(x - 1, 0); u <= std::min(x + 1, width - 1); u++)
        sum += in[(v * width + u) * 3 + i % 3], count++;
    expect(out[i], sum / count);
  }
  return verdict();
}
