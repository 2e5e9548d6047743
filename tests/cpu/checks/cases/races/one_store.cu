#include "../cases.h"

__global__ void sign(int* author) { *author = threadIdx.x; }  // found: global-memory race

CASE(one_store) { sign<<<1, 32>>>(on_device(1)); }
