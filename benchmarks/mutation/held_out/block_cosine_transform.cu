#include "self_check.h"

const int B = 8;

__host__ __device__ double basis(int frequency, int position) {
  return (frequency ? 0.5 : sqrt(0.125)) * cos((2 * position + 1) * frequency * M_PI / 16);
}

// One block transforms one 8 by 8 patch: first along its rows, then along its columns.
__global__ void dct(const double* picture, double* spectrum, int width) {
  __shared__ double patch[B][B];
  __shared__ double halfway[B][B];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * B + tx;
  int row = blockIdx.y * B + ty;
  patch[ty][tx] = picture[row * width + col] - 128;
  __syncthreads();
  double across = 0;
  for (int k = 0; k < B; k++) across += basis(tx, k) * patch[ty][k];
  halfway[ty][tx] = across;
  __syncthreads();
  double down = 0;
  for (int k = 0; k < B; k++) down += basis(ty, k) * halfway[k][tx];
  spectrum[row * width + col] = down;
}

int main() {
  const int width = 128, height = 96;
  const size_t bytes = width * height * sizeof(double);
  double* h_picture = random_array<double>(width * height, 256);
  double* h_spectrum = (double*)malloc(bytes);
  double *d_picture, *d_spectrum;
  cudaMalloc(&d_picture, bytes);
  cudaMalloc(&d_spectrum, bytes);
  cudaMemcpy(d_picture, h_picture, bytes, cudaMemcpyHostToDevice);
  dim3 grid(width / B, height / B);
  dct<<<grid, dim3(B, B)>>>(d_picture, d_spectrum, width);
  cudaMemcpy(h_spectrum, d_spectrum, bytes, cudaMemcpyDeviceToHost);

  for (int row = 0; row < height; row++)
    for (int col = 0; col < width; col++) {
      const double* corner = h_picture + row / B * B * width + col / B * B;
      double sum = 0;
      for (int y = 0; y < B; y++)
        for (int x = 0; x < B; x++)
          sum += basis(row % B, y) * basis(col % B, x) * (corner[y * width + x] - 128);
      expect(h_spectrum[row * width + col], sum);
    }
  cudaFree(d_picture);
  cudaFree(d_spectrum);
  return verdict();
}
