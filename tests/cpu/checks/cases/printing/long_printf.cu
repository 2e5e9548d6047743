#include "../cases.h"

__global__ void print_long() { printf("%s", ""); }  // found: printf buffer overflow

CASE(long_printf) { print_long<<<300, 256>>>(); }
