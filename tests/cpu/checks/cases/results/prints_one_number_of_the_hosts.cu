#include "common.h"

CASE(prints_one_number_of_the_hosts) {
  float *d_total = fresh(1), *total = (float*)malloc(sizeof(float));
  *total = rand() % 7;
  fill<<<1, 1>>>(d_total, 1);
  printf("%g\n", *total);
  free(total);
}
