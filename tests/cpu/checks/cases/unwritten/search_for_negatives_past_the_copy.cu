#include "common.h"

CASE(search_for_negatives_past_the_copy) {
  int* values;
  cudaMalloc(&values, 128);
  cudaMemset(values, 0, 8 * sizeof(int));
  count_between<<<1, 32>>>(values, -2'000'000'000, -5, on_device(1));
}
