#include "common.h"

__global__ void print(const char* text) { printf("%s\n", text); }

CASE(string_as_argument) {  // error 700
  print<<<1, 1>>>("from the host");
}
