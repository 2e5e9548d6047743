#include "common.h"

CASE(partial_half_warp) { sum<<<1, 16>>>(on_device(1)); }
