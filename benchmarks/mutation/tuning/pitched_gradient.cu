#include "self_check.h"

__global__ void gradient(const float* in, float* out, int stride, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    float here = in[y * stride + x];
    float below = y + 1 < height ? in[(y + 1) * stride + x] : here;
    out[y * stride + x] = fabsf(below - here);
  }
}

int main() {
  const int width = 700, height = 500, n = width * height;
  float *in = random_array<float>(n, 256), *out = new_array<float>(n), *d_in, *d_out;
  size_t pitch, row = width * sizeof(float);
  cudaMallocPitch(&d_in, &pitch, width * sizeof(float), height);
  cudaMallocPitch(&d_out, &pitch, row, height);
  cudaMemcpy2D(d_in, pitch, in, row, width * sizeof(float), height, cudaMemcpyHostToDevice);
  dim3 block(32, 8);
  dim3 grid((width + 31) / 32, (height + 7) / 8);
  gradient<<<grid, block>>>(d_in, d_out, pitch / sizeof(float), width, height);
  cudaMemcpy2D(out, row, d_out, pitch, width * sizeof(float), height, cudaMemcpyDeviceToHost);
  for (int i = 0; i < n; i++) expect(out[i], i + width < n ? fabsf(in[i + width] - in[i]) : 0);
  return verdict();
}
