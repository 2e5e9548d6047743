#include "common.h"

__global__ void saturate(int* out, float value) { *out = __float2int_rn(value); }

CASE(intrinsic_saturates) { saturate<<<1, 1>>>(on_device(1), 1e20F); }
