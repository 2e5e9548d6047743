#include "common.h"

CASE(table_rows_short) {
  const int width = 1000;
  float *table = fresh(5 * width), last[width];
  cudaMemset(table, 0, width * sizeof(float));
  for (int row = 0; row < 4; ++row) next_row<<<3, 256>>>(table, row, width);  // found: unwritten result | too small
  cudaMemcpy(last, table + 4 * width, width * sizeof(float), cudaMemcpyDeviceToHost);
}
