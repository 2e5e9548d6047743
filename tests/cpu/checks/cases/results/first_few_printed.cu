#include "common.h"

__global__ void print_each(const float* x, int n) {
  if (index_in_grid() < n) printf("%g\n", x[index_in_grid()]);
}

CASE(first_few_printed) {
  float* x = on_device<float>(1000);
  print_each<<<1, 4>>>(x, 1000);
  fetch(x, 1000);
}
