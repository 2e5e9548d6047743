#include "common.h"

__global__ void fill_wide(double* y) { y[index_in_grid()] = 1; }

CASE(sizeof_another_type) {
  double *y = fresh<double>(512), copy[512];
  const size_t size = 512 * sizeof(float);
  fill_wide<<<2, 256>>>(y);
  cudaMemcpy(copy, y, size, cudaMemcpyDeviceToHost);  // found: unwritten result | sizeof right
}
