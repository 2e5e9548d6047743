#include "../cases.h"

#define EIGHT(x) x, x, x, x, x, x, x, x

__global__ void print_wide() {
  const char* format = "%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d\n";
  printf(format, EIGHT(1), EIGHT(2), EIGHT(3), EIGHT(4), 5);  // found: too many arguments to printf
}

CASE(wide_printf) { print_wide<<<1, 1>>>(); }
