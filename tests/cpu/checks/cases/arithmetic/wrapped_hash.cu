#include "common.h"

__global__ void hash(int* out, int factor) { out[threadIdx.x] = int(threadIdx.x + 3) * factor; }

CASE(wrapped_hash) { hash<<<1, 32>>>(on_device(32), 1000000007); }
