#include "common.h"

__global__ void sum_as_if_unpadded(const float* rows, float* sums, int width) {
  sums[threadIdx.x] = rows[threadIdx.x * width];  // found: uninitialised read | pitch
}

CASE(padding_read) {
  float* rows;
  size_t pitch;
  cudaMallocPitch(&rows, &pitch, 48 * sizeof(float), 32);
  cudaMemset2D(rows, pitch, 0, 48 * sizeof(float), 32);
  sum_as_if_unpadded<<<1, 32>>>(rows, fresh(32), 48);
}
