#include "common.h"

CASE(table_cleared_without_sizeof) {
  const int width = 1000;
  float *table = fresh(5 * width), last[width];
  cudaMemset(table, 0, width);  // found: uninitialised read | sizeof missing
  for (int row = 0; row < 4; ++row) next_row<<<4, 256>>>(table, row, width);
  cudaMemcpy(last, table + 4 * width, width * sizeof(float), cudaMemcpyDeviceToHost);
}
