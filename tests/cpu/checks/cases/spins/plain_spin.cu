#include "../cases.h"

__global__ void spin(int* flag) {
  if (blockIdx.x == 1) *flag = 1;
  while (*flag == 0) continue;  // found
}

CASE(plain_spin) {  // error 702
  spin<<<2, 1>>>(on_device(1));
}
