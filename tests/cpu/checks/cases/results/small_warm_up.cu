#include "common.h"

CASE(small_warm_up) {
  float* scratch;
  cudaMallocManaged(&scratch, 1000 * sizeof(float));
  fill<<<1, 32>>>(scratch, 1000);
  cudaDeviceSynchronize();
  cudaFree(scratch);
}
