#include "common.h"

CASE(fails_without_its_result) {
  float *y = fresh(1024), result[1024] = {};
  fill<<<4, 256>>>(y, 1024);  // found: unwritten result | never copied back
  cudaFree(y);
  if (result[0] != 1) exit(1);
}
