#include "common.h"

void print_first(const float* values, int count) {
  for (int i = 0; i < count; ++i) printf("%g\n", values[i]);
}

CASE(prints_without_its_result) {
  float *y = fresh(1024), *printed;
  printed = (float*)calloc(1024, sizeof(float));
  fill<<<4, 256>>>(y, 1024);  // found: unwritten result | never copied back
  print_first(printed, 2);
  free(printed);
}
