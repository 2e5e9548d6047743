#include "common.h"

CASE(table_row_by_row) {
  const int width = 1000;
  float *table = fresh(5 * width), last[width];
  cudaMemset(table, 0, width * sizeof(float));
  for (int row = 0; row < 4; ++row) next_row<<<4, 256>>>(table, row, width);
  cudaMemcpy(last, table + 4 * width, width * sizeof(float), cudaMemcpyDeviceToHost);
}
