#include "common.h"

__global__ void fill_doubles(double* y) { y[index_in_grid()] = 1; }

// Each size is what a missing or a wrong sizeof would give.
CASE(previews) {
  float *quarter = fresh(1000), *pair = fresh(1000), *row = fresh(1000), copy[1000];
  double* half = fresh<double>(512);
  for (float* each : {quarter, pair, row}) fill<<<4, 256>>>(each, 1000);
  fill_doubles<<<2, 256>>>(half);
  const size_t size = 250 * sizeof(float);
  cudaMemcpy(copy, quarter, size, cudaMemcpyDeviceToHost);
  cudaMemcpy(copy, pair, 2 * sizeof(float), cudaMemcpyDeviceToHost);
  cudaMemcpy(copy, row, 250 * 4, cudaMemcpyDeviceToHost);
  cudaMemcpy(copy, half, 256 * sizeof(double), cudaMemcpyDeviceToHost);
}
