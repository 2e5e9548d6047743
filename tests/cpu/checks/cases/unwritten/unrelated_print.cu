#include "common.h"

__global__ void print_aside(int* out) {
  read_halo(out, [] { printf("."); });
}

CASE(unrelated_print) { print_aside<<<1, 32>>>(on_device(32)); }
