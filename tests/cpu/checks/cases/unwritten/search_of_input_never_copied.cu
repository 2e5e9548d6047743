#include "common.h"

CASE(search_of_input_never_copied) {
  int* values;
  cudaMalloc(&values, 128);
  count_between<<<1, 32>>>(values, 4, 6, on_device(1));
}
