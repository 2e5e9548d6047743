#include "common.h"

__global__ void apply(int (*step)(int), int* out) { *out = step(3); }

CASE(function_as_argument) {  // error 718
  apply<<<1, 1>>>(twice, on_device(1));
}
