#include "common.h"

__global__ void print_count() {
  __shared__ int count;
  printf("%d\n", count++);  // found: uninitialised read
}

CASE(printed_as_it_is_raised) { print_count<<<1, 1>>>(); }
