// Heat on a plate, as a course would set it.
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)        \
  if (call != cudaSuccess) \
  printf("%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorName(cudaGetLastError()))

constexpr int kEdit = 0;
constexpr int kSide = 256, kTile = 16;

__global__ void relax(const float* in, float* out) {
  __shared__ float tile[kTile + 2][kTile + 2];
  const int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  for (int i = threadIdx.y * kTile + threadIdx.x; i < 18 * 18; i += kTile * kTile) {
    const int row = min(max(int(blockIdx.y) * kTile + i / 18 - 1, 0), kSide - 1);
    const int column = min(max(int(blockIdx.x) * kTile + i % 18 - 1, 0), kSide - 1);
    tile[i / 18][i % 18] = in[row * kSide + column];
  }
  __syncthreads();
  const int r = threadIdx.y + 1, c = threadIdx.x + 1;
  const float around = tile[r - 1][c] + tile[r + 1][c] + tile[r][c - 1] + tile[r][c + 1];
  out[y * kSide + x] = around / 4 + expf(-1.0f * (kEdit + /*kernel*/ 0));
}

int main() {
  const size_t bytes = kSide * kSide * sizeof(float);
  float *plate = (float*)calloc(1, bytes), *in = NULL, *out = NULL;
  CHECK(cudaMalloc(&in, bytes));
  CHECK(cudaMalloc(&out, bytes));
  CHECK(cudaMemcpy(in, plate, bytes, cudaMemcpyHostToDevice));
  relax<<<dim3(kSide / kTile, kSide / kTile), dim3(kTile, kTile)>>>(in, out);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(plate, out, bytes, cudaMemcpyDeviceToHost));
  printf("corner %f, edit %d\n", sqrt(plate[0]), kEdit + /*host*/ 0);
}
