#include "common.h"

CASE(prints_one_unfetched_number) {
  float *y = fresh(1), *total = (float*)calloc(1, sizeof(float));
  fill<<<1, 1>>>(y, 1);  // found: unwritten result | never copied back
  printf("%g\n", *total);
  free(total);
}
